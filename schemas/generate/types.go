package main

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"log"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const (
	// genericList is what kubectl prints for several objects. No server publishes it.
	genericList = "io.k8s.api.core.v1.List"
	extensions  = "io.k8s.apiextensions-apiserver.pkg.apis.apiextensions.v1."
)

// opaque lists the types that have their own JSON form.
var opaque = map[string]string{
	"io.k8s.apimachinery.pkg.api.resource.Quantity":   "quantity",
	"io.k8s.apimachinery.pkg.apis.meta.v1.Duration":   "duration",
	"io.k8s.apimachinery.pkg.apis.meta.v1.FieldsV1":   "any",
	"io.k8s.apimachinery.pkg.apis.meta.v1.MicroTime":  "microtime",
	"io.k8s.apimachinery.pkg.apis.meta.v1.Time":       "time",
	"io.k8s.apimachinery.pkg.runtime.RawExtension":    "raw",
	"io.k8s.apimachinery.pkg.util.intstr.IntOrString": "intorstring",
	extensions + "JSON":                               "any",
	extensions + "JSONSchemaPropsOrArray":             "any",
	extensions + "JSONSchemaPropsOrBool":              "any",
	extensions + "JSONSchemaPropsOrStringArray":       "any",
}

// zeros maps the scalars of Go that the API uses to their zero values.
var zeros = map[string]string{"string": `""`, "bool": "false", "int32": "0", "int64": "0", "float64": "0"}

// addKind adds a kind and all that it refers to.
func (r *release) addKind(t *goType) {
	k := &kind{apiVersion: t.apiVersion()}
	def := r.define(t)
	def.kind = k
	if t.markers["genclient"] == nil || t.markers["genclient:noVerbs"] != nil {
		return
	}
	_, hasStatus := def.fields["status"]
	k.plural = plural(t.spec.Name.Name)
	k.namespaced = t.markers["genclient:nonNamespaced"] == nil
	k.status = hasStatus && t.markers["genclient:onlyVerbs"] == nil
	k.scale = slices.ContainsFunc(t.markers["genclient:method"], func(method string) bool { return strings.HasPrefix(method, "GetScale,") })
}

func (t *goType) apiVersion() string {
	if group := must(strconv.Unquote(t.pkg.constants["GroupName"])); group != "" && t.pkg.path != metaPackage {
		return group + "/" + path.Base(t.pkg.path)
	}
	return path.Base(t.pkg.path)
}

func plural(kind string) string {
	name := strings.ToLower(kind)
	if strings.HasSuffix(name, "s") {
		return name + "es"
	}
	if stem, ok := strings.CutSuffix(name, "y"); ok {
		return stem + "ies"
	}
	return name + "s"
}

func (r *release) define(t *goType) *definition {
	if def, exists := r.table[t.name()]; exists {
		return def
	}
	def := &definition{opaque: opaque[t.name()], fields: map[string]field{}}
	r.table[t.name()] = def
	if def.opaque == "" {
		def.atomic = t.markers.first("structType", "mapType") == "atomic"
		r.addFields(def, t)
	}
	return def
}

// named finds the type that expr names in the file of t, or nil if expr is not such a name.
func (r *release) named(t *goType, expr ast.Expr) *goType {
	switch expr := expr.(type) {
	case *ast.Ident:
		return t.pkg.types[expr.Name]
	case *ast.SelectorExpr:
		return r.load(t.imports[expr.X.(*ast.Ident).Name]).types[expr.Sel.Name]
	}
	return nil
}

// structOf follows "type A B" to the struct behind it, or returns nil.
func (r *release) structOf(t *goType) *goType {
	for t != nil {
		if _, ok := t.spec.Type.(*ast.StructType); ok {
			break
		}
		t = r.named(t, t.spec.Type)
	}
	return t
}

func (r *release) addFields(def *definition, t *goType) {
	t = r.structOf(t)
	for _, member := range t.spec.Type.(*ast.StructType).Fields.List {
		if member.Tag == nil {
			log.Fatalf("%s has a field without a JSON tag. If it has its own JSON form, add it to opaque.", t.name())
		}
		tag := reflect.StructTag(must(strconv.Unquote(member.Tag.Value)))
		options := strings.Split(tag.Get("json"), ",")
		expr := member.Type
		star, pointer := expr.(*ast.StarExpr)
		if pointer {
			expr = star.X
		}
		if options[0] == "" {
			r.addFields(def, r.named(t, expr))
			continue
		}
		f := field{
			pointer:   pointer,
			omitEmpty: slices.Contains(options[1:], "omitempty"),
			omitZero:  slices.Contains(options[1:], "omitzero"),
			strategy:  tag.Get("patchStrategy"),
			mergeKey:  tag.Get("patchMergeKey"),
		}
		f.wrappers, f.base = r.typeOf(t, expr)
		f.topology = topologyOf(f, readMarkers(member.Doc), t.pkg)
		def.fields[options[0]] = f
	}
}

func (r *release) typeOf(t *goType, expr ast.Expr) (wrappers, base string) {
	if target := r.named(t, expr); target != nil {
		if r.structOf(target) == nil {
			return r.typeOf(target, target.spec.Type)
		}
		r.define(target)
		return "", target.name()
	}
	switch expr := expr.(type) {
	case *ast.Ident:
		if zeros[expr.Name] != "" {
			return "", expr.Name
		}
	case *ast.StarExpr:
		return r.typeOf(t, expr.X)
	case *ast.MapType:
		wrappers, base = r.typeOf(t, expr.Value)
		return "{}" + wrappers, base
	case *ast.ArrayType:
		if item, ok := expr.Elt.(*ast.Ident); ok && item.Name == "byte" {
			return "", "bytes"
		}
		wrappers, base = r.typeOf(t, expr.Elt)
		return "[]" + wrappers, base
	}
	log.Fatalf("%s: no rule for the Go type %v", t.name(), expr)
	return "", ""
}

func topologyOf(f field, m markers, pkg *goPackage) topology {
	result := topology{mapType: m.first("mapType", "structType")}
	switch listType := m.first("listType"); {
	case !strings.HasPrefix(f.wrappers, "[]"):
	case listType == "map":
		result.list = keyedList(m["listMapKey"])
	case listType == "set":
		result.list = "set"
	case listType == "" && strings.Contains(f.strategy, "merge"):
		result.list = listOfMergeKey(f.mergeKey)
	}
	declared := m.first("default")
	if constant, ok := strings.CutPrefix(declared, "ref("); ok {
		declared = pkg.constants[strings.TrimSuffix(constant, ")")]
	}
	if declared != "" {
		var compact bytes.Buffer
		must(0, json.Compact(&compact, []byte(declared)))
		result.defaultJSON = compact.String()
	} else if f.wrappers == "" && !f.pointer && !f.omitEmpty {
		// Go always writes such a field, so OpenAPI publishes its zero value as the default.
		result.defaultJSON = zeros[f.base]
	}
	return result
}

// listOfMergeKey is the list type of a merged list that declares none.
func listOfMergeKey(key string) string {
	if key == "" {
		return "set"
	}
	return keyedList([]string{key})
}
