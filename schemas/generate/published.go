package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v2"
)

// server is what a kube-apiserver's OpenAPI says.
type server struct {
	definitions table
	resources   map[string]*kind // by "apiVersion kind"
}

type groupVersionKind struct{ Group, Version, Kind string }

type openAPISchema struct {
	Properties  map[string]openAPISchema
	Default     any
	MapType     string             `json:"x-kubernetes-map-type"`
	ListType    string             `json:"x-kubernetes-list-type"`
	ListMapKeys []string           `json:"x-kubernetes-list-map-keys"`
	Strategy    string             `json:"x-kubernetes-patch-strategy"`
	MergeKey    string             `json:"x-kubernetes-patch-merge-key"`
	Kinds       []groupVersionKind `json:"x-kubernetes-group-version-kind"`
}

func readOpenAPI(file string) server {
	type operation struct {
		Kind groupVersionKind `json:"x-kubernetes-group-version-kind"`
	}
	var documents []struct {
		Paths      map[string]struct{ Get, Post operation }
		Components struct{ Schemas map[string]openAPISchema }
	}
	must(0, json.Unmarshal(must(os.ReadFile(file)), &documents))
	result := server{table{}, map[string]*kind{}}
	for _, document := range documents {
		for name, schema := range document.Components.Schemas {
			result.definitions[name] = schema.definition()
		}
		for path, item := range document.Paths {
			gvk := cmp.Or(item.Post.Kind, item.Get.Kind)
			apiVersion := strings.TrimPrefix(gvk.Group+"/"+gvk.Version, "/")
			_, rest, _ := strings.Cut(path, "/"+apiVersion+"/")
			plural, namespaced := strings.CutPrefix(rest, "namespaces/{namespace}/")
			key := apiVersion + " " + gvk.Kind
			// A namespaced resource can also be listed across namespaces.
			if gvk.Kind == "" || strings.Contains(plural, "/") || result.resources[key] != nil && !namespaced {
				continue
			}
			_, status := document.Paths[path+"/{name}/status"]
			_, scale := document.Paths[path+"/{name}/scale"]
			result.resources[key] = &kind{apiVersion, plural, namespaced, status, scale}
		}
	}
	return result
}

func (s openAPISchema) definition() *definition {
	def := &definition{atomic: s.MapType == "atomic", fields: map[string]field{}}
	if len(s.Kinds) > 0 {
		def.kind = &kind{}
	}
	for name, property := range s.Properties {
		found := topology{mapType: property.MapType, defaultJSON: publishedDefault(property.Default)}
		switch {
		case property.ListType == "map":
			found.list = keyedList(property.ListMapKeys)
		case property.ListType == "set":
			found.list = "set"
		case property.ListType == "" && strings.Contains(property.Strategy, "merge"):
			found.list = listOfMergeKey(property.MergeKey)
		}
		def.fields[name] = field{topology: found}
	}
	return def
}

// publishedDefault is JSON text. Objects are left out: only scalars can be keys of a list.
func publishedDefault(value any) string {
	switch value.(type) {
	case string, bool, int, float64:
		return string(must(json.Marshal(value)))
	}
	return ""
}

// readTypedSchema reads the schema that client-go keeps for server-side apply.
func readTypedSchema(r *release) table {
	type container struct {
		Relationship string `yaml:"elementRelationship"`
		Keys         []string
	}
	var schema struct {
		Types []struct {
			Name string
			Map  struct {
				Relationship string `yaml:"elementRelationship"`
				Fields       []struct {
					Name    string
					Default any
					Type    struct {
						Relationship string `yaml:"elementRelationship"`
						List, Map    container
					}
				}
			}
		}
	}
	source := must(os.ReadFile(filepath.Join(r.directory("k8s.io/client-go/applyconfigurations/internal"), "internal.go")))
	must(0, yaml.Unmarshal([]byte(strings.Split(string(source), "`")[1]), &schema))
	result := table{}
	mapTypes := map[string]string{"atomic": "atomic", "separable": "granular"}
	for _, published := range schema.Types {
		if r.table[published.Name] == nil {
			continue // A version that is no longer served.
		}
		def := &definition{atomic: published.Map.Relationship == "atomic", fields: map[string]field{}}
		for _, f := range published.Map.Fields {
			found := topology{
				mapType:     mapTypes[cmp.Or(f.Type.Relationship, f.Type.Map.Relationship)],
				defaultJSON: publishedDefault(f.Default),
			}
			if list := f.Type.List; len(list.Keys) > 0 {
				found.list = keyedList(list.Keys)
			} else if list.Relationship == "associative" {
				found.list = "set"
			}
			def.fields[f.Name] = field{topology: found}
		}
		result[published.Name] = def
	}
	return result
}

// compare lists where t contradicts what source publishes, or lacks a kind or field of it.
func (t table) compare(source string, published table) (faults []string) {
	fault := func(where string, ours, theirs any) {
		faults = append(faults, fmt.Sprintf("%s: the source gives %+v, but %s has %+v", where, ours, source, theirs))
	}
	for name, theirs := range published {
		ours := t[name]
		switch {
		case theirs.kind != nil && (ours == nil || ours.kind == nil):
			fault(name, "no kind", "one")
			continue
		case ours == nil || ours.opaque != "":
			continue
		case ours.atomic != theirs.atomic:
			fault(name+" (atomic)", ours.atomic, theirs.atomic)
		}
		for key, want := range theirs.fields {
			got, exists := ours.fields[key]
			if strings.HasPrefix(got.defaultJSON, "{") {
				got.defaultJSON = ""
			}
			if !exists {
				fault(name+"."+key, "no field", "one")
			} else if got.topology != want.topology {
				fault(name+"."+key, got.topology, want.topology)
			}
		}
	}
	slices.Sort(faults)
	return faults
}

// takeResources replaces what the markers suggest with the server's own paths, where it has them.
func (t table) takeResources(s server) (faults []string) {
	taken := 0
	for name, def := range t {
		if def.kind == nil {
			continue
		}
		if resource := s.resources[def.kind.apiVersion+" "+name[strings.LastIndex(name, ".")+1:]]; resource != nil {
			// A kind that had no status in the server's release may have gained one since.
			if _, hadStatus := s.definitions[name].fields["status"]; !hadStatus {
				resource.status = def.kind.status
			}
			def.kind = resource
			taken++
		}
	}
	if taken != len(s.resources) {
		faults = append(faults, fmt.Sprintf("the server has %d resources, and the table %d of them", len(s.resources), taken))
	}
	return faults
}
