package main

import (
	"encoding/json"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// Every struct that a judged kind can hold, and the apiVersion of those that are kinds, by definition name.
var definitions, apiVersions = collect()

func collect() (map[string]reflect.Type, map[string]string) {
	scheme := runtime.NewScheme()
	utilruntime.Must(groups.AddToScheme(scheme))
	found, versions := map[string]reflect.Type{}, map[string]string{}
	for kind, t := range scheme.AllKnownTypes() {
		object := reflect.New(t).Interface()
		_, isObject := object.(metav1.Object)
		// The server keeps range allocations for itself.
		if isObject && !isRetired(object) && kind.Kind != "RangeAllocation" {
			describe(t, found)
			versions[definitionName(t)] = kind.GroupVersion().String()
		}
	}
	return found, versions
}

// isRetired tells whether a kind was gone by 1.34, the oldest release that kubepatch knows.
func isRetired(object any) bool {
	lifecycle, isPrerelease := object.(interface{ APILifecycleRemoved() (int, int) })
	if !isPrerelease {
		return false
	}
	_, minor := lifecycle.APILifecycleRemoved()
	return minor <= 34
}

func definitionName(t reflect.Type) string {
	path := strings.Replace(t.PkgPath(), "k8s.io", "io.k8s", 1)
	return strings.ReplaceAll(path, "/", ".") + "." + t.Name()
}

// describe spells a type as "[]T", "{}T", a definition's name or a scalar's, and adds the structs that it meets to found.
func describe(t reflect.Type, found map[string]reflect.Type) string {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[json.Marshaler]()) {
		switch t.Name() {
		case "Quantity", "IntOrString", "Time", "MicroTime", "Duration":
			return t.Name()
		}
		return "any"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem(), found)
	case reflect.Map:
		return "{}" + describe(t.Elem(), found)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return "bytes"
		}
		return "[]" + describe(t.Elem(), found)
	case reflect.Struct:
		name := definitionName(t)
		if found[name] == nil {
			found[name] = t
			fields(t, found)
		}
		return name
	}
	return t.Kind().String()
}

// fields gives each JSON field as "name type strategy mergeKey", the last two where it has them.
func fields(t reflect.Type, found map[string]reflect.Type) []string {
	all := []string{}
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Type == reflect.TypeFor[metav1.TypeMeta]() || name == "-":
		case name == "" && field.Anonymous:
			all = append(all, fields(field.Type, found)...)
		case name != "":
			words := []string{name, describe(field.Type, found), field.Tag.Get("patchStrategy"), field.Tag.Get("patchMergeKey")}
			all = append(all, strings.TrimSpace(strings.Join(words, " ")))
		}
	}
	return all
}

func writeTypes(out io.Writer) error {
	type definition struct {
		Name       string   `json:"name"`
		APIVersion string   `json:"apiVersion,omitempty"`
		Fields     []string `json:"fields"`
	}
	lines := json.NewEncoder(out)
	for _, name := range slices.Sorted(maps.Keys(definitions)) {
		if err := lines.Encode(definition{name, apiVersions[name], fields(definitions[name], definitions)}); err != nil {
			return err
		}
	}
	return nil
}
