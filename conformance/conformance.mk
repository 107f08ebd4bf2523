# The judges' targets, which the Makefile includes. conformance/README.md has each one's method.

.PHONY: conformance conformance-all

conformance-%: export KUBE_BIN := $(KUBE_BIN)
record-%: export KUBE_BIN := $(KUBE_BIN)
# The judges are Python packages in this folder.
JUDGE := PYTHONPATH="$(CURDIR)/conformance" python3 -m
JUDGE_WITH_PACKAGE = PYTHONPATH="$(CURDIR)/conformance" "$(VENV)/bin/python" -m
WITH_CLUSTER := $(JUDGE) harness.with_cluster

## Go and a real kube-apiserver as judges. KUBERNETES=1.37 runs only the histories, against that release
conformance: $(if $(KUBERNETES),conformance-kubernetes-$(KUBERNETES),conformance-all)

conformance-all: conformance-rust
conformance-rust: kube
	$(WITH_CLUSTER) $(CARGO_TEST) --test cluster -- --ignored

# The generated cases: `make conformance-go CASES=1000000`.
# The ceilings of known differences are counts, so they hold only for the default cases.
GO_CEILINGS := $(if $(CASES),,--ceilings)
CASES ?= 20000
OPTIMISED = cargo run --locked $(CARGO_FLAGS) -p kubepatch-conformance --bin generated --
GENERATED = $(if $(CARGO_FLAGS),$(OPTIMISED),target/debug/generated) target/judge
conformance-all: conformance-go
conformance-go: $(if $(CARGO_FLAGS),,build-debug)
	go -C conformance/judge build -o ../../target/judge .
	$(GENERATED) --spoil
	$(GENERATED) $(GO_CEILINGS) --cases $(CASES)

# Rewrites the generated cases that the tests of all three languages run.
record-generated:
	$(MAKE) conformance-go CASES="1000 --record conformance/cases/generated.jsonl"

conformance-all: conformance-node
conformance-node: node kube
	$(WITH_CLUSTER) sh -c 'node examples/node/cluster.mjs "$$TEST_KUBECONFIG"'
	node --test conformance/kubectl/node.mjs

conformance-all: conformance-python
conformance-python: build-python kube
	"$(VENV)/bin/pytest" -q -m cluster
	PYTHONPATH="$(CLIENT_36)" "$(VENV)/bin/pytest" -q -m cluster

conformance-all: conformance-command
conformance-command: kube build-debug
	$(JUDGE) kubectl.command target/debug/kubepatch

# `make conformance-check ROUNDS=20 SEED=7` seeds other mistakes, and more of them.
conformance-all: conformance-check
conformance-check: kube build-debug
	$(JUDGE) kubectl.check target/debug/kubepatch --seed $(SEED) $(if $(ROUNDS),--rounds $(ROUNDS))

# The small deploys that every language's tests share, applied for real with the controllers running.
conformance-deploys: kube build-debug
	$(JUDGE) kubectl.deploys target/debug/kubepatch

# `pods-refused` on the workloads of public charts, under Pod Security, a quota and a LimitRange.
conformance-pods: kube build-debug
	$(JUDGE) kubectl.pods target/debug/kubepatch

.PHONY: conformance-histories conformance-mistakes conformance-kinds record-stored

conformance-all: conformance-histories conformance-mistakes conformance-kinds
HISTORIES := cd conformance && KUBE_BIN="$(KUBE_BIN)" "$(VENV)/bin/python" -m histories

# The ceilings in conformance/histories/known.toml are counts, so they hold only for the default recordings.
IS_DEFAULT := $(if $(APPLIES)$(WRITES)$(SEED),,yes)
APPLIES ?= 1500
WRITES ?= 5000
SEED ?= 1

# Random writes to a real server, replayed offline: `make conformance-histories APPLIES=21000 SEED=7`.
conformance-histories: build-python kube
	"$(VENV)/bin/pytest" -q conformance/tests
	$(HISTORIES) record ../target/histories.jsonl.gz --applies $(APPLIES) --seed $(SEED)
	$(HISTORIES) replay ../target/histories.jsonl.gz $(if $(IS_DEFAULT),--ceilings histories)
	$(HISTORIES) replay ../target/histories.jsonl.gz --validate $(if $(IS_DEFAULT),--ceilings validated-histories)
	$(HISTORIES) warnings ../target/histories.jsonl.gz

# Single mistakes in valid objects, and the server's verdicts: `make conformance-mistakes WRITES=20000 SEED=7`.
conformance-mistakes: build-python kube
	$(HISTORIES) mistakes ../target/mistakes.jsonl.gz --writes $(WRITES) --seed $(SEED)
	$(HISTORIES) replay ../target/mistakes.jsonl.gz --validate $(if $(IS_DEFAULT),--ceilings mistakes)

# Random worlds, and the writes that admission touches: `make conformance-worlds WORLD_WRITES=10000 SEED=7`.
conformance-all: conformance-worlds
WORLD_WRITES ?= 400
WORLD_SERVER ?= $(KUBE_BIN)
conformance-worlds: build-python kube
	"$(VENV)/bin/pytest" -q conformance/tests/test_worlds.py
	KUBE_BIN="$(WORLD_SERVER)" $(JUDGE_WITH_PACKAGE) worlds record target/worlds-$(SEED).jsonl.gz --writes $(WORLD_WRITES) --seed $(SEED)
	$(JUDGE_WITH_PACKAGE) worlds replay target/worlds-$(SEED).jsonl.gz

# One release's server, with the etcd and kubectl of KUBE_BIN.
RELEASES := $(basename $(shell cat schemas/generate/releases.txt))
conformance-kubernetes-%: SERVER = $(CURDIR)/.tools/kubernetes/$*
conformance-kubernetes-%: ON_RELEASE = cd conformance && KUBE_BIN="$(SERVER)/bin" "$(VENV)/bin/python" -m histories
conformance-kubernetes-%: build-python kube
	scripts/install-apiserver $* "$(SERVER)"
	ln -sf "$(KUBE_BIN)/etcd" "$(KUBE_BIN)/kubectl" "$(SERVER)/bin/"
	$(ON_RELEASE) record ../target/histories-$*.jsonl.gz --applies $(APPLIES) --seed $(SEED)
	$(ON_RELEASE) replay ../target/histories-$*.jsonl.gz --kubernetes $* --validate
	$(ON_RELEASE) warnings ../target/histories-$*.jsonl.gz --kubernetes $*
	$(ON_RELEASE) mistakes ../target/mistakes-$*.jsonl.gz --writes $(WRITES) --seed $(SEED)
	$(ON_RELEASE) replay ../target/mistakes-$*.jsonl.gz --kubernetes $* --validate

.tools/helm/bin/helm:
	scripts/conda-install "$(CURDIR)/.tools/helm" kubernetes-helm=4.2

.tools/kustomize/bin/kustomize:
	scripts/conda-install "$(CURDIR)/.tools/kustomize" kustomize

# The commands that docs/check.md opens with, on a repository, with the real renderers.
conformance-all: conformance-renderers
conformance-renderers: .tools/kustomize/bin/kustomize .tools/helm/bin/helm .tools/venv/installed build-debug
	PATH="$(CURDIR)/target/debug:$(CURDIR)/.tools/kustomize/bin:$(CURDIR)/.tools/helm/bin:$$PATH" \
		"$(VENV)/bin/pytest" -q conformance/kubectl/tests

.tools/helm-3/bin/helm:
	scripts/conda-install "$(CURDIR)/.tools/helm-3" kubernetes-helm=3

# `check --helm` against real upgrades by Helm 3 and Helm 4.
conformance-helm: .tools/helm-3/bin/helm .tools/helm/bin/helm kube build-debug
	$(JUDGE) helm target/debug/kubepatch $(wordlist 1,2,$^)

# kubectl, Helm and client-go against `kubepatch serve`. CLIENT_FLAGS=--real runs them on kube-apiserver.
conformance-all: conformance-go-clients
conformance-go-clients: .tools/helm/bin/helm .tools/venv/installed kube build-debug
	go -C cluster/clients/informer build -o ../../../target/informer .
	HELM="$(CURDIR)/$<" "$(VENV)/bin/pytest" -q cluster/clients/tests $(CLIENT_FLAGS)

# The in-memory server's protobuf decoder beside that of one release, on random objects of every kind.
.PRECIOUS: target/protobuf/%/generate
target/protobuf/%/generate: MODULES = api apimachinery client-go apiextensions-apiserver kube-aggregator
target/protobuf/%/generate: conformance/protobuf/main.go schemas/generate/releases.txt
	rm -rf $(@D) && mkdir -p $(@D) && cp $< $(@D)
	cd $(@D) && go mod init generate && \
		go mod edit $(MODULES:%=-require=k8s.io/%@$(shell sed -n 's/^$*\./v0$(suffix $*)./p' $(word 2,$^))) && \
		go build -mod=mod

conformance-protobuf-%: target/protobuf/%/generate
	go -C $(<D) vet
	$< -release $* -count 200 > $(<D)/cases.jsonl
	KUBEPATCH_BODIES="$(CURDIR)/$(<D)/cases.jsonl" $(CARGO_TEST) --lib protobuf

record-protobuf: target/protobuf/1.34/generate
	$< -release 1.34 -size 40 > conformance/protobuf/cases.jsonl

# Random requests to a real server and its collectors, replayed on `kubepatch serve`:
# `make conformance-sequences REQUESTS=20000 SEED=11`. The ceilings hold only for the default recording.
conformance-all: conformance-sequences
conformance-sequences: SEQUENCES = cd conformance && "$(VENV)/bin/python" -m sequences
conformance-sequences: .tools/venv/installed kube build-debug
	"$(VENV)/bin/pytest" -q conformance/tests/test_sequences.py
	$(SEQUENCES) record ../target/sequences.jsonl.gz --requests $(or $(REQUESTS),1500) --seed $(SEED)
	$(SEQUENCES) replay ../target/sequences.jsonl.gz ../target/debug/kubepatch $(if $(REQUESTS),,$(if $(IS_DEFAULT),--ceilings))

conformance-all: conformance-oldest
conformance-oldest: APPLIES = 500
conformance-oldest: WRITES = 600
conformance-oldest: conformance-kubernetes-$(firstword $(RELEASES))

# The rules of each kind and version for locking, creation, generations and status.
conformance-kinds: kube
	mkdir -p target
	$(JUDGE) kinds target/kinds.jsonl
	KUBEPATCH_WRITES="$(CURDIR)/target/kinds.jsonl" $(CARGO_TEST) --test writes fresh_writes -- --ignored

# Records conformance/cases/stored.jsonl again, from conformance/histories/stories.yaml.
record-stored: build-python kube
	$(HISTORIES) stories cases/stored.jsonl

conformance-all: conformance-releases
conformance-releases: kube build-python node build-debug
	$(JUDGE_WITH_PACKAGE) releases target/debug/kubepatch

# Generated CEL rules and policies, and the server's verdicts: `make conformance-rules REFUSED=2000 SEED=7`.
# `conformance-rules-1.37` asks that release's server.
conformance-all: conformance-rules
define judge_rules
	mkdir -p target
	KUBE_BIN="$(1)" $(JUDGE) rules target/$@.jsonl --refused $(or $(REFUSED),150) --seed $(SEED)
	KUBEPATCH_RULES="$(CURDIR)/target/$@.jsonl" $(CARGO_TEST) --test writes generated_rules -- --ignored --nocapture
endef
conformance-rules: kube
	$(call judge_rules,$(KUBE_BIN))
conformance-rules-%: kube
	scripts/install-apiserver $* "$(CURDIR)/.tools/kubernetes/$*"
	ln -sf "$(KUBE_BIN)/etcd" "$(KUBE_BIN)/kubectl" ".tools/kubernetes/$*/bin/"
	$(call judge_rules,$(CURDIR)/.tools/kubernetes/$*/bin)

# Records conformance/cases/validation/expressions.jsonl and definitions.jsonl again.
record-expressions: kube
	$(JUDGE) expressions

# The tests of controller-runtime and of three operators, unchanged, on the programs of `kubepatch envtest`.
# Some would serve metrics on every interface, which the linker's flag switches off.
# The skipped test of JobSet fails on a real server too: it needs a webhook that its suite does not start.
RUNTIME := sigs.k8s.io/controller-runtime/pkg
OPERATORS := $(addprefix sigs.k8s.io/jobset/test/integration/,webhook controller) \
	$(addprefix sigs.k8s.io/lws/test/integration/,webhooks controllers) \
	$(addprefix github.com/project-codeflare/appwrapper/internal/,webhook controller/appwrapper)
conformance-envtest: kube build-debug
	assets=$$(PATH="$(KUBE_BIN):$$PATH" target/debug/kubepatch envtest target/envtest) && \
	KUBEBUILDER_ASSETS=$$assets USE_EXISTING_CLUSTER=false go -C conformance/envtest test -count=1 -p=1 -timeout=30m \
		-ldflags=-X=$(RUNTIME)/metrics/server.DefaultBindAddress=0 \
		$(addprefix $(RUNTIME)/,client cache envtest webhook) $(OPERATORS) \
		-ginkgo.skip='Elastic scaling behavior is blocked rejects updates'

# The objects of `--controllers workloads` at rest, beside those of kube-controller-manager.
conformance-workloads: .tools/venv/installed kube build-debug
	"$(VENV)/bin/pytest" -q cluster/clients/tests/at_rest.py

include conformance/pulumi/pulumi.mk
