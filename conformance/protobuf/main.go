// Command protobuf fills objects of every kind at random, and prints each as client-go sends it,
// with the JSON of what a server decodes from that.
//
// It has no go.mod: `make conformance-protobuf-1.34` builds it with the modules of that release.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"math"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
	"k8s.io/apimachinery/pkg/util/intstr"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
)

var random = rand.New(rand.NewSource(1))

func main() {
	release := flag.String("release", "", "the release of the modules")
	count := flag.Int("count", 1, "objects of each kind")
	size := flag.Int("size", 3000, "about the most values in an object")
	flag.Parse()
	utilruntime.Must(apiextensionsv1.AddToScheme(scheme.Scheme))
	utilruntime.Must(apiregistrationv1.AddToScheme(scheme.Scheme))
	codec, types := protobuf.NewSerializer(scheme.Scheme, scheme.Scheme), scheme.Scheme.AllKnownTypes()
	byName := func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) }
	out := json.NewEncoder(os.Stdout)
	for _, kind := range slices.SortedFunc(maps.Keys(types), byName) {
		_, hasMetadata := types[kind].FieldByName("ObjectMeta")
		if !hasMetadata && (kind.Kind != "DeleteOptions" || kind.Group != "apps") {
			continue
		}
		for range *count {
			value := reflect.New(types[kind])
			(&filler{pick(0.2, 0.5, 0.8, 1), *size}).fill(value.Elem(), 0)
			object := value.Interface().(runtime.Object)
			object.GetObjectKind().SetGroupVersionKind(kind)
			var body bytes.Buffer
			utilruntime.Must(codec.Encode(object, &body))
			decoded, _, err := codec.Decode(body.Bytes(), nil, nil)
			utilruntime.Must(err)
			utilruntime.Must(out.Encode(map[string]any{"release": *release, "body": body.Bytes(), "json": decoded}))
		}
	}
}

func pick[T any](choices ...T) T { return choices[random.Intn(len(choices))] }

func anyTime() time.Time {
	return pick(time.Time{}, time.Unix(0, 0), time.Unix(random.Int63n(1<<33)-1<<31, random.Int63n(1e9)))
}

func anyJSON() []byte {
	return []byte(pick(`{}`, `{"f:a":{".":{}}}`, `{"a": [1, 2.5, null, "\u00e9"]}`, `"text"`, `0`, `false`, `[]`))
}

type filler struct {
	// density is the share of fields that are set, while the budget of values lasts.
	density float64
	budget  int
}

func (f *filler) fill(v reflect.Value, depth int) {
	f.budget--
	switch it := v.Addr().Interface().(type) {
	case *metav1.TypeMeta:
	case *metav1.Time:
		it.Time = anyTime()
	case *metav1.MicroTime:
		it.Time = anyTime()
	case *resource.Quantity:
		*it = resource.MustParse(pick("0", "1", "1500m", "2Gi", "1e3", "-5k"))
	case *intstr.IntOrString:
		*it = pick(intstr.FromInt32(0), intstr.FromInt32(-80), intstr.FromString(""), intstr.FromString("25%"))
	case *metav1.FieldsV1:
		utilruntime.Must(it.UnmarshalJSON(anyJSON()))
	case *runtime.RawExtension:
		it.Raw = anyJSON()
	case *apiextensionsv1.JSON:
		it.Raw = anyJSON()
	default:
		f.fillByKind(v, depth)
	}
}

func (f *filler) fillByKind(v reflect.Value, depth int) {
	switch t := v.Type(); t.Kind() {
	case reflect.Struct:
		for _, index := range random.Perm(t.NumField()) {
			if f.budget > 0 && depth < 12 && random.Float64() < f.density {
				f.fill(v.Field(index), depth+1)
			}
		}
	case reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		f.fill(v.Elem(), depth)
	case reflect.Slice:
		length := pick(0, 1, 1, 2)
		v.Set(reflect.MakeSlice(t, length, length))
		for index := range length {
			f.fill(v.Index(index), depth)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(t))
		for range pick(0, 1, 1, 2) {
			key, value := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			f.fill(key, depth)
			f.fill(value, depth)
			v.SetMapIndex(key, value)
		}
	case reflect.String:
		v.SetString(pick("", "a", "b", "null", "0", "é\"\\\n\x00", "\xe2\x82 \xff"))
	case reflect.Bool:
		v.SetBool(pick(false, true))
	case reflect.Int32, reflect.Int64:
		v.SetInt(pick[int64](0, 1, -1, 300, math.MinInt64, math.MaxInt64) >> pick(0, 0, 64-t.Bits()))
	case reflect.Uint8:
		v.SetUint(uint64(random.Intn(256)))
	case reflect.Float64:
		v.SetFloat(pick(0, 5, -0.25, 1e20, 1e21, 1e-7, math.MaxFloat64))
	default:
		panic("no rule for " + t.String())
	}
}
