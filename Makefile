# make test            the tests of every language; what they need is set up under .tools/
# make lint            formatters and linters
# make conformance     Go and a real kube-apiserver as judges
# make conformance KUBERNETES=1.37   only the histories, against that release
# make check-install   installs the last commit as a wheel, an npm tarball and a crate
# make release-check   what is too slow for every change
# make fuzz            each fuzz target for ten minutes; needs cargo-fuzz
# make install-c       installs the C library under PREFIX
# make schemas         regenerates the built-in table

# The folder of kube-apiserver, kubectl and etcd. They are installed there if they are missing.
KUBE_BIN ?= $(CURDIR)/.tools/kube/bin
conformance-%: export KUBE_BIN := $(KUBE_BIN)

# The crates left out have no Rust tests. Every run names the same ones, so that they share a build.
CARGO_TEST := cargo test --locked --workspace \
	$(addprefix --exclude kubepatch-,benches bindgen py wasm)

.PHONY: build-debug test lint conformance check-install schemas kube

test: test-rust
lint: lint-rust lint-go lint-scripts
conformance: $(if $(KUBERNETES),conformance-kubernetes-$(KUBERNETES),conformance-all)
conformance-all: conformance-rust

kube: $(KUBE_BIN)/kube-apiserver
$(KUBE_BIN)/kube-apiserver:
	scripts/conda-install "$(dir $(KUBE_BIN))" kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd

# With the packages and features of the Rust tests, this only links what they have compiled.
build-debug:
	$(subst cargo test,cargo build,$(CARGO_TEST)) --lib --bins --tests

test-rust:
	$(CARGO_TEST)

conformance-rust: kube
	python3 conformance/with_cluster.py $(CARGO_TEST) --test cluster -- --ignored

# A build folder of its own lets this run beside the tests.
lint-rust: export CARGO_TARGET_DIR := $(CURDIR)/target/lint
lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked -p kubepatch --features preserve_order -- -D warnings
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy --locked --manifest-path fuzz/Cargo.toml -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --locked --no-deps -p kubepatch

lint-go:
	! gofmt -l $$(git ls-files '*.go') | grep .
	go -C conformance/judge vet ./...
	go -C schemas/generate vet ./...
	go -C cluster/clients/informer vet ./...

.tools/lint/bin/actionlint:
	scripts/conda-install "$(CURDIR)/.tools/lint" actionlint=1.7 shellcheck

lint-scripts: .tools/lint/bin/actionlint
	$< -shellcheck .tools/lint/bin/shellcheck
	sed -n '/^```yaml$$/,/^```$$/{/^```/!p;}' docs/check.md | $< -shellcheck .tools/lint/bin/shellcheck -
	.tools/lint/bin/shellcheck .ci/run scripts/conda-install scripts/install-apiserver scripts/wasm-toolchain scripts/check-install/run

check-install:
	scripts/check-install/run

.PHONY: release-check check-oldest-rust
OLDEST_RUST := $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

release-check: conformance-schemas check-oldest-rust
	scripts/check-install/run git
	$(MAKE) release-check-native
	go -C benches/go vet ./...
	$(MAKE) conformance-go CASES=1000000 CARGO_FLAGS="--profile quick"
	$(MAKE) conformance-histories APPLIES=20100 SEED=5 PYTHON_PROFILE=quick
	$(MAKE) conformance-sequences REQUESTS=20000 SEED=7
	$(MAKE) $(addprefix conformance-kubernetes-,$(RELEASES)) PYTHON_PROFILE=quick
	$(MAKE) $(addprefix conformance-protobuf-,$(RELEASES))
	cargo fuzz --version || cargo install --locked cargo-fuzz
	$(MAKE) fuzz soak bench-refusals bench-growth

.tools/oldest-rust/bin/cargo:
	scripts/conda-install "$(CURDIR)/.tools/oldest-rust" rust=$(OLDEST_RUST)

check-oldest-rust: .tools/oldest-rust/bin/cargo
	PATH="$(CURDIR)/$(<D):$$PATH" cargo check --locked -p kubepatch -p kubepatch-cli --target-dir target/oldest

.PHONY: target/schemas
target/schemas: kube
	mkdir -p $@
	KUBE_BIN="$(KUBE_BIN)" python3 schemas/generate/openapi.py > target/openapi.json
	go -C schemas/generate run . ../../target/openapi.json ../../$@

schemas: target/schemas
	mv $</messages.txt cluster/src/protobuf/
	cp $</* schemas/src/

conformance-schemas: target/schemas
	diff -u --exclude=lib.rs --exclude=messages.txt schemas/src $<
	diff -u cluster/src/protobuf/messages.txt $<

.PHONY: bench bench-cluster bench-growth bench-kubeconform soak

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

# The time and memory that it takes to refuse input past each limit.
bench-refusals:
	cargo run --locked --release -p kubepatch-conformance --bin refusals

# `make fuzz FUZZ=yaml FUZZ_SECONDS=60`. With no sanitizer it is faster, and stable Rust will do.
FUZZ ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_SECONDS ?= 600
.PHONY: fuzz
fuzz:
	for target in $(FUZZ); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --sanitizer none --codegen-units 16 $$target \
			fuzz/corpus/$$target $$(find fuzz/seeds -type d -name $$target) \
			-- -max_total_time=$(FUZZ_SECONDS) -timeout=10 -print_final_stats=1 || exit; \
	done

# `make bench ONLY="diff/small patch/"` runs the rows whose names hold one of those words.
# The rows named "releases" need the Python package as users get it, "bindings" also the npm one, and
# "native" C and Java.
bench: PYTHON_PROFILE = release
bench: $(if $(ONLY),$(if $(findstring native,$(ONLY)),build-native-benches),build-native-benches)
bench: $(if $(ONLY),$(if $(findstring bindings,$(ONLY)),build-python node),build-python node)
bench: $(if $(ONLY),$(if $(findstring releases,$(ONLY)),build-release-benches),build-release-benches)
	go -C benches/go build -o ../../target/bench/go .
	PYTHON="$(VENV)/bin/python" cargo run --locked --release -p kubepatch-benches --bin compare -- $(ONLY)
	$(if $(ONLY),,$(MAKE) bench-kubeconform bench-cluster)

.PHONY: build-release-benches
build-release-benches: build-python
	"$(VENV)/bin/pip" install --quiet pysimdjson==7.0.2

.tools/kubeconform/kubeconform:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/yannh/kubeconform/cmd/kubeconform@v0.7.0

# `validate` and `check` beside kubeconform.
BENCH_PROFILE ?= release
bench-kubeconform: .tools/kubeconform/kubeconform kube
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-cli -p kubepatch-benches --bin kubepatch --bin validate
	KUBE_BIN="$(KUBE_BIN)" python3 benches/kubeconform.py target/$(BENCH_PROFILE) $<

# `kubepatch serve` beside kube-apiserver with etcd.
bench-cluster: kube
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-cli
	KUBE_BIN="$(KUBE_BIN)" python3 benches/serve.py target/$(BENCH_PROFILE)/kubepatch

# A million calls through each binding must leave memory flat.
soak: PYTHON_PROFILE = release
soak: build-python node soak-java
	"$(VENV)/bin/python" bindings-py/soak.py
	node --expose-gc bindings-wasm/soak.mjs

# Peak memory, and growth from 1,000 to 100,000 items. It takes ONLY too.
bench-growth:
	cargo run --locked --release -p kubepatch-benches --bin growth -- $(ONLY)

include bindings-c/c.mk bindings-jvm/java.mk

.PHONY: node test-node lint-node conformance-node

test: test-node
lint: lint-node
conformance-all: conformance-node

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts

node: node_modules/.package-lock.json
	npm run build

test-node: node
	npm test

lint-node: node
	npm run lint

conformance-node: node kube
	python3 conformance/with_cluster.py sh -c 'node examples/node/cluster.mjs "$$TEST_KUBECONFIG"'

.PHONY: build-python test-python lint-python conformance-python

PYTHON ?= python3
VENV := $(CURDIR)/.tools/venv
PYTHON_PROFILE ?= dev
# The official client's models are plain classes in version 36, and pydantic ones in 37.
CLIENT_36 := $(CURDIR)/.tools/kubernetes-36

test: test-python
lint: lint-python
conformance-all: conformance-python

.tools/venv/installed: bindings-py/requirements-dev.txt
	$(PYTHON) -m venv "$(VENV)"
	"$(VENV)/bin/pip" install --quiet -r $<
	"$(VENV)/bin/pip" install --quiet --upgrade --no-deps --target "$(CLIENT_36)" kubernetes==36.0.3 six
	touch $@

# Builds the package into the virtual environment. PYTHON_PROFILE=release gives the build that users get.
build-python: .tools/venv/installed
	VIRTUAL_ENV="$(VENV)" "$(VENV)/bin/maturin" develop --quiet --locked --profile $(PYTHON_PROFILE)

test-python: build-python
	"$(VENV)/bin/pytest" -q
	PYTHONPATH="$(CLIENT_36)" "$(VENV)/bin/pytest" -q bindings-py/tests/test_official_client.py

lint-python: .tools/venv/installed
	"$(VENV)/bin/ruff" check
	"$(VENV)/bin/ruff" format --check
	"$(VENV)/bin/mypy"

conformance-python: build-python kube
	"$(VENV)/bin/pytest" -q -m cluster
	PYTHONPATH="$(CLIENT_36)" "$(VENV)/bin/pytest" -q -m cluster

conformance-all: conformance-command
conformance-command: kube build-debug
	python3 conformance/command.py target/debug/kubepatch

# `make conformance-check ROUNDS=20 SEED=7` seeds other mistakes, and more of them.
conformance-all: conformance-check
conformance-check: kube build-debug
	python3 conformance/check.py target/debug/kubepatch --seed $(SEED) $(if $(ROUNDS),--rounds $(ROUNDS))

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

# Single mistakes in valid objects, and the server's verdicts: `make conformance-mistakes WRITES=20000 SEED=7`.
conformance-mistakes: build-python kube
	$(HISTORIES) mistakes ../target/mistakes.jsonl.gz --writes $(WRITES) --seed $(SEED)
	$(HISTORIES) replay ../target/mistakes.jsonl.gz --validate $(if $(IS_DEFAULT),--ceilings mistakes)

# One release's server, with the etcd and kubectl of KUBE_BIN.
RELEASES := $(basename $(shell cat schemas/generate/releases.txt))
conformance-kubernetes-%: SERVER = $(CURDIR)/.tools/kubernetes/$*
conformance-kubernetes-%: ON_RELEASE = cd conformance && KUBE_BIN="$(SERVER)/bin" "$(VENV)/bin/python" -m histories
conformance-kubernetes-%: build-python kube
	scripts/install-apiserver $* "$(SERVER)"
	ln -sf "$(KUBE_BIN)/etcd" "$(KUBE_BIN)/kubectl" "$(SERVER)/bin/"
	$(ON_RELEASE) record ../target/histories-$*.jsonl.gz --applies $(APPLIES) --seed $(SEED)
	$(ON_RELEASE) replay ../target/histories-$*.jsonl.gz --kubernetes $* --validate
	$(ON_RELEASE) mistakes ../target/mistakes-$*.jsonl.gz --writes $(WRITES) --seed $(SEED)
	$(ON_RELEASE) replay ../target/mistakes-$*.jsonl.gz --kubernetes $* --validate

.tools/helm/bin/helm:
	scripts/conda-install "$(CURDIR)/.tools/helm" kubernetes-helm=4.2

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
	KUBEPATCH_BODIES="$(CURDIR)/$(<D)/cases.jsonl" cargo test --locked -p kubepatch-cluster --lib protobuf

record-protobuf: target/protobuf/1.34/generate
	$< -release 1.34 -size 40 > conformance/protobuf/cases.jsonl

# Random requests to a real server and its collectors, replayed on `kubepatch serve`:
# `make conformance-sequences REQUESTS=20000 SEED=7`. The ceilings hold only for the default recording.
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
	python3 conformance/kind_policies.py target/kinds.jsonl
	KUBEPATCH_WRITES="$(CURDIR)/target/kinds.jsonl" $(CARGO_TEST) --test writes -- --ignored

# Records conformance/cases/stored.jsonl again, from conformance/histories/stories.yaml.
record-stored: build-python kube
	$(HISTORIES) stories cases/stored.jsonl

conformance-all: conformance-releases
conformance-releases: kube build-python node build-debug
	"$(VENV)/bin/python" conformance/releases.py target/debug/kubepatch
