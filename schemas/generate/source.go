package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A release is the source of one version of the Kubernetes modules. Parsing it, unlike
// reflection, sees the markers in comments and needs no build of four versions of each module.
type release struct {
	version  string
	modules  map[string]string // module path to directory
	packages map[string]*goPackage
	table    table
}

type goPackage struct {
	path      string
	types     map[string]*goType
	constants map[string]string
	// values lists the constants of each type.
	values map[string][]constant
	// registered lists the types that register.go adds to the scheme: the kinds.
	registered []string
	files      []*ast.File
}

type goType struct {
	pkg     *goPackage
	spec    *ast.TypeSpec
	markers markers
	imports map[string]string
}

// name is the type's name in OpenAPI, such as io.k8s.api.core.v1.Pod.
func (t *goType) name() string {
	return "io.k8s." + strings.ReplaceAll(strings.TrimPrefix(t.pkg.path, "k8s.io/"), "/", ".") + "." + t.spec.Name.Name
}

// markers holds the comment lines of the form "+name=value".
type markers map[string][]string

func readMarkers(groups ...*ast.CommentGroup) markers {
	found := markers{}
	for _, group := range groups {
		for line := range strings.Lines(group.Text()) {
			if marker, ok := strings.CutPrefix(strings.TrimSpace(line), "+"); ok {
				name, value, _ := strings.Cut(marker, "=")
				found[name] = append(found[name], value)
			}
		}
	}
	return found
}

func (m markers) first(names ...string) string {
	for _, name := range names {
		if values := m[name]; len(values) > 0 {
			return values[0]
		}
	}
	return ""
}

func openRelease(version string) *release {
	r := &release{version, map[string]string{}, map[string]*goPackage{}, table{}}
	for _, name := range []string{"api", "apimachinery", "apiextensions-apiserver", "kube-aggregator", "client-go", "apiserver", "component-base", "kubernetes"} {
		version := version
		if name == "kubernetes" {
			version = strings.Replace(version, "v0", "v1", 1)
		}
		command := exec.Command("go", "mod", "download", "-json", "k8s.io/"+name+"@"+version)
		command.Dir = os.TempDir() // Outside this module, whose go.sum it would otherwise change.
		output, err := command.Output()
		var module struct{ Path, Dir string }
		if err != nil || json.Unmarshal(output, &module) != nil {
			log.Fatalf("%s: %v\n%s", command, err, output)
		}
		r.modules[module.Path] = module.Dir
	}
	return r
}

func (r *release) directory(importPath string) string {
	parts := strings.SplitN(importPath, "/", 3)
	return filepath.Join(r.modules[parts[0]+"/"+parts[1]], parts[2])
}

const metaPackage = "k8s.io/apimachinery/pkg/apis/meta/v1"

// kinds lists every kind that the release's modules declare, and those of some more packages.
func (r *release) kinds(more ...string) []*goType {
	paths := []string{
		"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1",
		"k8s.io/kube-aggregator/pkg/apis/apiregistration/v1",
	}
	paths = append(paths, more...)
	api := r.modules["k8s.io/api"]
	for _, file := range must(filepath.Glob(filepath.Join(api, "*", "v*", "register.go"))) {
		paths = append(paths, "k8s.io/api/"+filepath.ToSlash(must(filepath.Rel(api, filepath.Dir(file)))))
	}
	var kinds []*goType
	for _, importPath := range paths {
		pkg := r.load(importPath)
		for _, name := range pkg.registered {
			kinds = append(kinds, pkg.types[name])
		}
	}
	for _, name := range []string{"APIGroup", "APIGroupList", "APIResourceList", "APIVersions", "DeleteOptions", "Status", "WatchEvent"} {
		kinds = append(kinds, r.load(metaPackage).types[name])
	}
	return kinds
}

func (r *release) load(importPath string) *goPackage {
	if pkg, loaded := r.packages[importPath]; loaded {
		return pkg
	}
	pkg := &goPackage{path: importPath, types: map[string]*goType{}, constants: map[string]string{}, values: map[string][]constant{}}
	r.packages[importPath] = pkg
	for _, file := range must(filepath.Glob(filepath.Join(r.directory(importPath), "*.go"))) {
		if name := filepath.Base(file); !strings.Contains(name, "generated") && !strings.HasSuffix(name, "_test.go") {
			pkg.read(must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments|parser.SkipObjectResolution)))
		}
	}
	pkg.registered = slices.DeleteFunc(pkg.registered, func(name string) bool { return pkg.types[name] == nil })
	return pkg
}

func (pkg *goPackage) read(file *ast.File) {
	pkg.files = append(pkg.files, file)
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath := must(strconv.Unquote(spec.Path.Value))
		if spec.Name != nil {
			imports[spec.Name.Name] = importPath
		} else {
			imports[path.Base(importPath)] = importPath
		}
	}
	previousEnd := file.Name.End()
	for _, declaration := range file.Decls {
		switch declaration := declaration.(type) {
		case *ast.FuncDecl:
			if declaration.Name.Name == "addKnownTypes" {
				pkg.readRegistrations(declaration)
			}
		case *ast.GenDecl:
			for _, spec := range declaration.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					// Markers stand in the doc comment or in a block of their own above it.
					above := slices.DeleteFunc(slices.Clone(file.Comments), func(group *ast.CommentGroup) bool {
						return group.Pos() < previousEnd || group.End() > spec.Pos()
					})
					pkg.types[spec.Name.Name] = &goType{pkg, spec, readMarkers(above...), imports}
				case *ast.ValueSpec:
					if len(spec.Values) == 1 {
						pkg.readConstant(spec)
						if literal, ok := spec.Values[0].(*ast.BasicLit); ok {
							pkg.constants[spec.Names[0].Name] = literal.Value
						}
					}
				}
			}
		}
		previousEnd = declaration.End()
	}
}

func (pkg *goPackage) readRegistrations(function *ast.FuncDecl) {
	ast.Inspect(function, func(node ast.Node) bool {
		if literal, ok := node.(*ast.CompositeLit); ok {
			if name, ok := literal.Type.(*ast.Ident); ok {
				pkg.registered = append(pkg.registered, name.Name)
			}
		}
		return true
	})
}
