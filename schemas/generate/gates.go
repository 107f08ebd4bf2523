package main

import (
	"fmt"
	"go/ast"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// gatePackages declare the feature gates that kube-apiserver accepts.
var gatePackages = []string{
	"k8s.io/kubernetes/pkg/features",
	"k8s.io/apiserver/pkg/features",
	"k8s.io/apiextensions-apiserver/pkg/features",
	"k8s.io/client-go/features",
	"k8s.io/component-base/logs/api/v1",
	"k8s.io/component-base/metrics/features",
}

// gates gives each feature gate's state, in the letters that schemas/src/lib.rs explains.
func (r *release) gates() map[string]byte {
	found := map[string]byte{}
	for _, importPath := range gatePackages {
		pkg := r.load(importPath)
		for _, file := range pkg.files {
			ast.Inspect(file, func(node ast.Node) bool {
				row, ok := node.(*ast.KeyValueExpr)
				if !ok {
					return true
				}
				if state := r.gateState(row.Value); state != 0 {
					if name := pkg.gateName(row.Key); found[name] == 0 {
						found[name] = state
					}
				}
				return true
			})
		}
	}
	return found
}

// gateName reads a constant. Those of other packages are named as their gates are.
func (pkg *goPackage) gateName(key ast.Expr) string {
	if own, ok := key.(*ast.Ident); ok && pkg.constants[own.Name] != "" {
		return must(strconv.Unquote(pkg.constants[own.Name]))
	}
	return lastWord(key)
}

// gateState reads a FeatureSpec, or the one of a VersionedSpecs that holds in this release.
// For anything else it gives 0.
func (r *release) gateState(value ast.Expr) (state byte) {
	literal, ok := value.(*ast.CompositeLit)
	if !ok {
		return 0
	}
	words := map[string]string{}
	for _, element := range literal.Elts {
		if member, ok := element.(*ast.KeyValueExpr); ok {
			words[lastWord(member.Key)] = lastWord(member.Value)
		} else if later := r.gateState(element); later != 0 {
			state = later
		}
	}
	_, since, _ := strings.Cut(strings.Trim(words["Version"], `"`), ".")
	if words["PreRelease"] == "" || since != "" && must(strconv.Atoi(since)) > r.minor() {
		return state
	}
	offAndOn := map[string]string{"Alpha": "aA", "Beta": "bB", "GA": "sS", "Deprecated": "sS"}[words["PreRelease"]]
	if words["LockToDefault"] == "true" {
		offAndOn = "lL"
	}
	if words["Default"] == "true" {
		return offAndOn[1]
	}
	return offAndOn[0]
}

// lastWord gives the name or the literal in which an expression ends.
func lastWord(expr ast.Expr) (word string) {
	ast.Inspect(expr, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Ident:
			word = node.Name
		case *ast.BasicLit:
			word = node.Value
		}
		return true
	})
	return word
}

func gatesText(oldestFirst []*release) string {
	rows := columns{}
	for index, r := range oldestFirst {
		for name, state := range r.gates() {
			rows.set(name, index, state)
		}
	}
	var out strings.Builder
	fmt.Fprintf(&out, "// %s\n\ngates! {\n    %d..=%d;\n", generatedFrom(releases), oldestFirst[0].minor(), oldestFirst[len(oldestFirst)-1].minor())
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(&out, "    b\"%s\" %s\n", rows[name], name)
	}
	return out.String() + "}\n"
}

// columns gives each name one letter for each release, oldest first. A dot says that it is absent.
type columns map[string][]byte

func (c columns) set(name string, release int, letter byte) {
	if c[name] == nil {
		c[name] = []byte(strings.Repeat(".", len(releases)))
	}
	c[name][release] = letter
}
