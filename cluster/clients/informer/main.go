// Command informer writes a ConfigMap as client-go's typed clients do, in protobuf, and prints
// what an informer sees of that. Its argument is a kubeconfig.
//
// It builds its own typed client, because the clientset takes minutes to compile.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/gentype"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

type configMaps = gentype.ClientWithList[*corev1.ConfigMap, *corev1.ConfigMapList]

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	client := connect(os.Args[1])
	create := func(name string) *corev1.ConfigMap {
		metadata := metav1.ObjectMeta{Name: name, Labels: map[string]string{"informed": "yes"}}
		object := &corev1.ConfigMap{ObjectMeta: metadata, Data: map[string]string{"step": "1"}}
		return must(client.Create(ctx, object, metav1.CreateOptions{FieldValidation: "Strict"}))
	}
	create("before")
	events := inform(ctx, client)

	created := create("after")
	created.Data["step"] = "2"
	must(client.Update(ctx, created, metav1.UpdateOptions{}))
	if _, err := client.Update(ctx, created, metav1.UpdateOptions{}); !errors.IsConflict(err) {
		log.Fatalf("a stale update gave %v", err)
	}
	if err := client.Delete(ctx, "after", *metav1.NewPreconditionDeleteOptions("other")); !errors.IsConflict(err) {
		log.Fatalf("a delete with another uid gave %v", err)
	}
	must(0, client.Delete(ctx, "after", *metav1.NewPreconditionDeleteOptions(string(created.UID))))
	must(0, client.DeleteCollection(ctx, metav1.DeleteOptions{}, metav1.ListOptions{LabelSelector: "informed"}))

	for range 5 {
		select {
		case event := <-events:
			fmt.Println(event)
		case <-ctx.Done():
			log.Fatal("the informer missed an event")
		}
	}
}

func connect(kubeconfig string) *configMaps {
	scheme := runtime.NewScheme()
	must(0, corev1.AddToScheme(scheme))
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	return gentype.NewClientWithList(
		"configmaps", must(rest.RESTClientFor(config)), runtime.NewParameterCodec(scheme), "default",
		func() *corev1.ConfigMap { return &corev1.ConfigMap{} },
		func() *corev1.ConfigMapList { return &corev1.ConfigMapList{} },
		gentype.PrefersProtobuf[*corev1.ConfigMap](),
	)
}

// inform returns once the informer has the objects that already exist.
func inform(ctx context.Context, client *configMaps) <-chan string {
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = "informed"
			return client.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = "informed"
			return client.Watch(ctx, options)
		},
	}
	events := make(chan string, 100)
	note := func(change string, object any) {
		it := object.(*corev1.ConfigMap)
		events <- fmt.Sprint(change, " ", it.Name, " ", it.Data["step"])
	}
	informer := cache.NewSharedInformer(source, &corev1.ConfigMap{}, 0)
	must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { note("added", object) },
		UpdateFunc: func(_, object any) { note("updated", object) },
		DeleteFunc: func(object any) { note("deleted", object) },
	}))
	go informer.RunWithContext(ctx)
	if !cache.WaitForCacheSync(ctx.Done(), informer.HasSynced) {
		log.Fatal("the informer did not start")
	}
	return events
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
