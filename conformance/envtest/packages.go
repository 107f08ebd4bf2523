//go:build tools

// Package envtest pins the modules whose own tests `make conformance-envtest` runs.
package envtest

import (
	_ "github.com/project-codeflare/appwrapper/pkg/controller"
	_ "sigs.k8s.io/controller-runtime/pkg/cache"
	_ "sigs.k8s.io/controller-runtime/pkg/client"
	_ "sigs.k8s.io/controller-runtime/pkg/envtest"
	_ "sigs.k8s.io/controller-runtime/pkg/webhook"
	_ "sigs.k8s.io/jobset/pkg/controllers"
	_ "sigs.k8s.io/jobset/pkg/webhooks"
	_ "sigs.k8s.io/jobset/test/util"
	_ "sigs.k8s.io/lws/pkg/controllers"
	_ "sigs.k8s.io/lws/pkg/webhooks"
	_ "sigs.k8s.io/lws/test/testutils"
)
