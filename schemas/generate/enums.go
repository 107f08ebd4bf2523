package main

import (
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An enumValue is one constant of a type that has the +enum marker.
type enumValue struct {
	text string
	// since is the minor release that first has the value, or 0 if all have it.
	since int
}

// enums maps an API group, then a type, to its values.
type enums map[string]map[string][]enumValue

// readConstant notes a constant under its type, written `A T = a` or `A = T(a)`.
func (pkg *goPackage) readConstant(spec *ast.ValueSpec) {
	typeExpr, value := spec.Type, spec.Values[0]
	if call, ok := value.(*ast.CallExpr); ok && len(call.Args) == 1 {
		typeExpr, value = call.Fun, call.Args[0]
	}
	if name, ok := typeExpr.(*ast.Ident); ok {
		pkg.values[name.Name] = append(pkg.values[name.Name], constant{spec.Names[0].Name, value})
	}
}

type constant struct {
	name  string
	value ast.Expr
}

// textOf gives the text of a constant of t, which may be that of another constant.
func (r *release) textOf(t *goType, value ast.Expr) string {
	switch value := value.(type) {
	case *ast.BasicLit:
		return must(strconv.Unquote(value.Value))
	case *ast.SelectorExpr:
		return must(strconv.Unquote(r.load(t.imports[value.X.(*ast.Ident).Name]).constants[value.Sel.Name]))
	}
	return must(strconv.Unquote(t.pkg.constants[value.(*ast.Ident).Name]))
}

var stablePackage = regexp.MustCompile(`^k8s\.io/api/(\w+)/v\d+$`)

// readEnums gives the marked types of the generally available versions. A type that any release
// marks counts in all of them, as markers are added long after their types.
func readEnums(oldestFirst []*release) enums {
	found := enums{}
	eachType := func(visit func(r *release, group, name string, t *goType)) {
		for _, r := range oldestFirst {
			for _, importPath := range slices.Sorted(maps.Keys(r.packages)) {
				if match := stablePackage.FindStringSubmatch(importPath); match != nil {
					for name, t := range r.packages[importPath].types {
						visit(r, match[1], name, t)
					}
				}
			}
		}
	}
	eachType(func(_ *release, group, name string, t *goType) {
		if !t.spec.Assign.IsValid() && (t.markers["enum"] != nil || t.markers["k8s:enum"] != nil) {
			if found[group] == nil {
				found[group] = map[string][]enumValue{}
			}
			found[group][name] = nil
		}
	})
	eachType(func(r *release, group, name string, t *goType) {
		values, marked := found[group][name]
		if !marked {
			return
		}
		for _, c := range t.pkg.values[name] {
			value := enumValue{text: r.textOf(t, c.value)}
			// An older release may have the constant without its type.
			first := slices.IndexFunc(oldestFirst, func(older *release) bool {
				return older == r || older.load(t.pkg.path).constants[c.name] != ""
			})
			if first > 0 {
				value.since = oldestFirst[first].minor()
			}
			if !slices.ContainsFunc(values, func(v enumValue) bool { return v.text == value.text }) {
				values = append(values, value)
			}
		}
		found[group][name] = values
	})
	return found
}

// wordEnd finds the gaps in a name such as DNSPolicy or SELinuxChangePolicy.
var wordEnd = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)

// rust writes a module for each group, with a constant for each type.
func (e enums) rust() string {
	var out strings.Builder
	fmt.Fprintf(&out, "// %s\n", generatedFrom(releases))
	for _, group := range slices.Sorted(maps.Keys(e)) {
		fmt.Fprintf(&out, "\n/// The `%s` API group.\npub mod %s {\n", group, group)
		for _, name := range slices.Sorted(maps.Keys(e[group])) {
			var values []string
			for _, value := range e[group][name] {
				values = append(values, fmt.Sprintf("(%q, %d)", value.text, value.since))
			}
			slices.Sort(values)
			upper := strings.ToUpper(wordEnd.ReplaceAllString(name, "${1}${3}_${2}${4}"))
			fmt.Fprintf(&out, "    /// `%s`\n    pub const %s: super::Enum = &[%s];\n", name, upper, strings.Join(values, ", "))
		}
		out.WriteString("}\n")
	}
	return out.String()
}

func (r *release) minor() int {
	return must(strconv.Atoi(strings.Split(r.version, ".")[1]))
}
