// Command vectors turns the tables of apimachinery's strategic merge tests into cases.
//
// Usage: vectors STRATEGICPATCH_FOLDER OUTPUT_FOLDER
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"sigs.k8s.io/yaml"
)

type vector map[string]any

func main() {
	source, output := os.Args[1], os.Args[2]
	for _, name := range []string{"merge-item.json", "precision-item.json"} {
		// One has a trailing comma, which only YAML allows.
		schema := must(yaml.YAMLToJSON(must(os.ReadFile(filepath.Join(source, "testdata", "swagger-"+name)))))
		check(os.WriteFile(filepath.Join(output, name), schema, 0o644))
	}

	file := must(os.Create(filepath.Join(output, "strategic.jsonl")))
	encoder := json.NewEncoder(file)
	namesakes := map[string]int{}
	readTables(filepath.Join(source, "patch_test.go"), func(group string, r row) {
		name := group + "/" + r["Description"]
		if namesakes[name]++; namesakes[name] > 1 {
			name = fmt.Sprintf("%s #%d", name, namesakes[name])
		}
		for _, v := range vectorsOf(group, name, r) {
			v["schema"] = "merge-item"
			if group == "number" {
				v["schema"] = "precision-item"
			}
			check(encoder.Encode(v))
		}
	})
	check(file.Close())
}

// vectorsOf gives what the upstream test asserts about a row.
func vectorsOf(group, name string, r row) []vector {
	apply := func(name, object, patch, result string) vector {
		v := vector{"name": name, "op": "patch", "object": document(object), "patch": document(patch)}
		if r["ExpectedError"] != "" {
			return v.with(vector{"error": true})
		}
		return v.with(vector{"expect": document(result)})
	}
	twoWayResult := cmp.Or(r["TwoWayResult"], r["Modified"])
	if strings.HasPrefix(group, "custom") {
		return []vector{apply(name, r["Original"], r["TwoWay"], twoWayResult)}
	}

	twoWay := vector{"name": name + "/two-way diff", "op": "diff", "original": document(r["Original"]), "modified": document(r["Modified"])}
	threeWay := twoWay.with(vector{"name": name + "/three-way diff", "op": "diff3", "current": document(r["Current"]), "overwrite": false})
	overwriting := threeWay.with(vector{"name": name + "/three-way diff, overwrite", "overwrite": true})
	// A row that has a patch beside its error fails only with another kind of schema.
	if r["ExpectedTwoWayErr"] != "" && r["TwoWay"] == "" {
		refused := vector{"error": true}
		return []vector{twoWay.with(refused), threeWay.with(refused), overwriting.with(refused)}
	}

	vectors := []vector{
		twoWay.with(vector{"expect": document(r["TwoWay"])}),
		apply(name+"/two-way apply", r["Original"], r["TwoWay"], twoWayResult),
	}
	if group == "number" {
		return vectors
	}
	patch := vector{"expect": document(r["ThreeWay"])}
	withoutOverwrite := patch
	if strings.Contains(r["Description"], "conflict") {
		withoutOverwrite = vector{"error": true, "conflict": true}
	}
	return append(vectors,
		threeWay.with(withoutOverwrite),
		overwriting.with(patch),
		apply(name+"/three-way apply", r["Current"], r["ThreeWay"], r["Result"]))
}

func (v vector) with(more vector) vector {
	both := maps.Clone(v)
	maps.Copy(both, more)
	return both
}

// The reference reads an absent document as an empty one.
func document(text string) json.RawMessage {
	if converted := must(yaml.YAMLToJSON([]byte(text))); string(converted) != "null" {
		return converted
	}
	return json.RawMessage("{}")
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
