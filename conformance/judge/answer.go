package main

import (
	"encoding/json"
	"fmt"
	"log"
	"slices"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	kubejson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/jsonmergepatch"
	"k8s.io/apimachinery/pkg/util/mergepatch"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
)

// A question has the keys of a recorded case.
type question struct {
	Op, Type string
	// Kind is a definition's full name, such as io.k8s.api.apps.v1.Deployment.
	Kind                                       string
	Original, Modified, Current, Object, Patch json.RawMessage
	Overwrite                                  bool
	// Spare sets the unused capacity of every decoded list, to show whether an answer depends on it.
	Spare *int
}

type answer struct {
	Expect   json.RawMessage `json:"expect,omitempty"`
	Error    string          `json:"error,omitempty"`
	Conflict bool            `json:"conflict,omitempty"`
	Panic    bool            `json:"panic,omitempty"`
}

func (q *question) answer() (a answer) {
	defer func() {
		if cause := recover(); cause != nil {
			a = answer{Error: fmt.Sprint(cause), Panic: true}
		}
	}()
	result, err := q.run()
	switch {
	case mergepatch.IsConflict(err):
		return answer{Error: "conflict", Conflict: true}
	case err != nil:
		return answer{Error: err.Error()}
	}
	return answer{Expect: result}
}

func (q *question) run() ([]byte, error) {
	switch q.Type + " " + q.Op {
	case "strategic diff":
		return strategicpatch.CreateTwoWayMergePatchUsingLookupPatchMeta(q.Original, q.Modified, q.lookup())
	case "strategic diff3":
		return strategicpatch.CreateThreeWayMergePatch(q.Original, q.Modified, q.Current, q.lookup(), q.Overwrite)
	case "strategic patch":
		if q.Spare != nil {
			return q.patchWithSpareCapacity()
		}
		return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(q.Object, q.Patch, q.lookup())
	case "merge diff":
		return jsonpatch.CreateMergePatch(q.Original, q.Modified)
	case "merge diff3":
		return jsonmergepatch.CreateThreeWayJSONMergePatch(q.Original, q.Modified, q.Current)
	case "merge patch":
		return jsonpatch.MergePatch(q.Object, q.Patch)
	case "json patch":
		operations, err := jsonpatch.DecodePatch(q.Patch)
		if err != nil {
			return nil, err
		}
		return operations.Apply(q.Object)
	}
	// A broken question must not pass for a refusal by Kubernetes.
	log.Fatalf("no such operation: %s %s", q.Type, q.Op)
	return nil, nil
}

func (q *question) lookup() strategicpatch.LookupPatchMeta {
	t, found := definitions[q.Kind]
	if !found {
		log.Fatalf("no such definition: %s", q.Kind)
	}
	return strategicpatch.PatchMetaFromStruct{T: t}
}

func (q *question) patchWithSpareCapacity() ([]byte, error) {
	var object, patch map[string]any
	if err := kubejson.Unmarshal(q.Object, &object); err != nil {
		return nil, err
	}
	if err := kubejson.Unmarshal(q.Patch, &patch); err != nil {
		return nil, err
	}
	withSpareCapacity(object, *q.Spare)
	result, err := strategicpatch.StrategicMergeMapPatchUsingLookupPatchMeta(object, patch, q.lookup())
	if err != nil {
		return nil, err
	}
	return json.Marshal(result)
}

func withSpareCapacity(value any, spare int) any {
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			value[key] = withSpareCapacity(member, spare)
		}
	case []any:
		for i, item := range value {
			value[i] = withSpareCapacity(item, spare)
		}
		return slices.Grow(slices.Clip(value), spare)
	}
	return value
}
