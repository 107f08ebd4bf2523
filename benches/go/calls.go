package main

import (
	"log"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

// A call goes from JSON bytes to JSON bytes. Only the schema is prepared ahead.
type call func() ([]byte, error)

func prepare(op string, documents []string) call {
	var in [3][]byte
	for i, document := range documents {
		in[i] = []byte(document)
	}
	var header metav1.TypeMeta
	check(json.Unmarshal(in[0], &header))
	kind := header.GroupVersionKind()
	lookup := must(strategicpatch.NewPatchMetaFromStruct(must(scheme.Scheme.New(kind))))

	switch op {
	case "diff":
		return func() ([]byte, error) {
			return strategicpatch.CreateTwoWayMergePatchUsingLookupPatchMeta(in[0], in[1], lookup)
		}
	case "diff3":
		return func() ([]byte, error) {
			return strategicpatch.CreateThreeWayMergePatch(in[0], in[1], in[2], lookup, true)
		}
	case "patch":
		return func() ([]byte, error) {
			return strategicpatch.StrategicMergePatchUsingLookupPatchMeta(in[0], in[1], lookup)
		}
	case "encode":
		// Through its struct, which puts the keys in a server's order.
		return func() ([]byte, error) {
			object := must(scheme.Scheme.New(kind))
			check(json.Unmarshal(in[0], object))
			return json.Marshal(object)
		}
	case "server_side_apply":
		return serverSideApply(kind, in[0], in[1])
	}
	log.Fatalf("no such operation: %s", op)
	return nil
}

// serverSideApply decodes as the server does: the live object into its struct, the manifest into a map.
func serverSideApply(kind schema.GroupVersionKind, liveJSON, manifestJSON []byte) call {
	types := applyconfigurations.NewTypeConverter(scheme.Scheme)
	manager := must(managedfields.NewDefaultFieldManager(types, scheme.Scheme, scheme.Scheme, scheme.Scheme, kind, kind.GroupVersion(), "", nil))
	return func() ([]byte, error) {
		live := must(scheme.Scheme.New(kind))
		check(json.Unmarshal(liveJSON, live))
		manifest := &unstructured.Unstructured{}
		check(json.Unmarshal(manifestJSON, &manifest.Object))
		return json.Marshal(must(manager.Apply(live, manifest, "ci", false)))
	}
}
