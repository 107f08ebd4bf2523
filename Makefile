# `make help` lists the main targets: those below a comment that starts with two marks.

# The folder of kube-apiserver, kubectl and etcd. They are installed there if they are missing.
KUBE_BIN ?= $(CURDIR)/.tools/kube/bin

# The crates left out have no Rust tests. Every run names the same ones, so that they share a build.
CARGO_TEST := cargo test --locked --workspace \
	$(addprefix --exclude kubepatch-,benches bindgen py wasm)

.PHONY: build-debug help test lint schemas kube

help:
	@awk '/^## / { text = substr($$0, 4) } /^[a-z-]+:/ && text { sub(/:.*/, ""); printf "%-18s %s\n", $$0, text; text = "" }' $(MAKEFILE_LIST)

## The tests of every language. What they need is set up under .tools/
test: test-rust
## Formatters, linters and type checkers
lint: lint-rust lint-go lint-scripts

kube: $(KUBE_BIN)/kube-apiserver
$(KUBE_BIN)/kube-apiserver:
	scripts/conda-install "$(dir $(KUBE_BIN))" kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd

# With the packages and features of the Rust tests, this only links what they have compiled.
build-debug:
	$(subst cargo test,cargo build,$(CARGO_TEST)) --lib --bins --tests

test-rust:
	$(CARGO_TEST)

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
	sed -n '/^name: Check the deploy$$/,/^```$$/{/^```/!p;}' docs/check.md | $< -shellcheck .tools/lint/bin/shellcheck -
	.tools/lint/bin/shellcheck .ci/run scripts/conda-install scripts/install-apiserver scripts/wasm-toolchain scripts/check-install/run \
		scripts/download-shared scripts/publish-maven scripts/release/python-reference scripts/action/*

.PHONY: target/schemas
target/schemas: kube build-python
	mkdir -p $@
	KUBE_BIN="$(KUBE_BIN)" python3 schemas/generate/openapi.py > target/openapi.json
	go -C schemas/generate run . ../../target/openapi.json ../../$@
	$(VENV)/bin/python schemas/generate/roles.py > $@/default_roles.txt

## Regenerates the built-in tables
schemas: target/schemas
	mv $</messages.txt cluster/src/protobuf/
	mv $</default_roles.txt cluster/src/access/
	cp $</* schemas/src/

conformance-schemas: target/schemas
	diff -u --exclude=lib.rs --exclude=messages.txt --exclude=default_roles.txt schemas/src $<
	diff -u cluster/src/protobuf/messages.txt $<
	diff -u cluster/src/access/default_roles.txt $<

.PHONY: bench bench-cluster bench-growth bench-kubeconform bench-policies bench-refusals build-measures
.PHONY: soak soak-node soak-python

BENCH_PROFILE ?= release
# Together, so that they share one build of the engine.
build-measures:
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-conformance -p kubepatch-benches \
		--bin generated --bin refusals --bin growth

## The time and memory that it takes to refuse input past each limit
bench-refusals: build-measures
	"$(CARGO_TARGET)/$(BENCH_PROFILE)/refusals"

# `make fuzz FUZZ=yaml FUZZ_SECONDS=60`. With no sanitizer it is faster, and stable Rust will do.
FUZZ ?= $(basename $(notdir $(wildcard fuzz/fuzz_targets/*.rs)))
FUZZ_SECONDS ?= 600
.PHONY: fuzz
## Each fuzz target for ten minutes. It needs cargo-fuzz
fuzz:
	for target in $(FUZZ); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --sanitizer none --codegen-units 16 $$target \
			fuzz/corpus/$$target $$(find fuzz/seeds -type d -name $$target) \
			-- -max_total_time=$(FUZZ_SECONDS) -timeout=10 -print_final_stats=1 || exit; \
	done

# `make bench ONLY="diff/small patch/"` runs the rows whose names hold one of those words.
# "releases" is the table of interfaces, which also takes HALF and INTERFACES: see benches/README.md.
# "bindings" needs the Python and npm packages as users get them, and "native" the C library.
WHEN_CHOSEN = $(if $(ONLY),$(if $(findstring $1,$(ONLY)),$2),$2)
## Speed beside Go and other peers
bench: PYTHON_PROFILE = release
bench: $(call WHEN_CHOSEN,native,target/bench/c) $(call WHEN_CHOSEN,bindings,build-python node)
bench: $(call WHEN_CHOSEN,releases,build-release-benches)
	go -C benches/go build -o ../../target/bench/go .
	cargo build --locked --release -p kubepatch-benches --bin compare --bin worker
	PYTHON="$(VENV)/bin/python" "$(CARGO_TARGET)/release/compare" $(ONLY)
	$(if $(ONLY),,$(MAKE) bench-kubeconform bench-policies bench-cluster)

.PHONY: build-release-benches
build-release-benches: build-python node target/bench/classpath
	"$(VENV)/bin/pip" install --quiet pysimdjson==7.0.2

.tools/kubeconform/kubeconform:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/yannh/kubeconform/cmd/kubeconform@v0.7.0

# `validate` and `check` beside kubeconform.
bench-kubeconform: .tools/kubeconform/kubeconform kube
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-cli -p kubepatch-benches --bin kubepatch --bin validate
	KUBE_BIN="$(KUBE_BIN)" python3 benches/kubeconform.py target/$(BENCH_PROFILE) $<

# `check` under Pod Security and policies, beside `kubectl apply --dry-run=server`.
bench-policies: kube
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-cli
	KUBE_BIN="$(KUBE_BIN)" python3 benches/policies.py target/$(BENCH_PROFILE)/kubepatch

# `kubepatch serve` beside kube-apiserver with etcd.
bench-cluster: kube
	cargo build --locked --profile $(BENCH_PROFILE) -p kubepatch-cli
	KUBE_BIN="$(KUBE_BIN)" python3 benches/serve.py target/$(BENCH_PROFILE)/kubepatch

## A million calls through each binding must leave memory flat
soak: soak-java soak-python soak-node

soak-python: PYTHON_PROFILE = release
soak-python: build-python
	"$(VENV)/bin/python" bindings-py/soak.py

soak-node: node
	node --expose-gc bindings-wasm/soak.mjs

## Peak memory, and growth from 1,000 to 100,000 items. It takes ONLY too
bench-growth: build-measures
	"$(CARGO_TARGET)/$(BENCH_PROFILE)/growth" $(ONLY)

include bindings-c/c.mk bindings-jvm/java.mk

.PHONY: node test-node lint-node

test: test-node
lint: lint-node

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts

## Builds the npm package
node: node_modules/.package-lock.json
	npm run build

test-node: node
	npm test

lint-node: node
	npm run lint

.PHONY: build-python test-python lint-python

PYTHON ?= python3
VENV := $(CURDIR)/.tools/venv
PYTHON_PROFILE ?= dev
# The official client's models are plain classes in version 36, and pydantic ones in 37.
CLIENT_36 := $(CURDIR)/.tools/kubernetes-36

test: test-python
lint: lint-python

.tools/venv/installed: bindings-py/requirements-dev.txt
	$(PYTHON) -m venv "$(VENV)"
	"$(VENV)/bin/pip" install --quiet -r $<
	"$(VENV)/bin/pip" install --quiet --upgrade --no-deps --target "$(CLIENT_36)" kubernetes==36.0.3 six
	touch $@

## Builds the Python package into .tools/venv. PYTHON_PROFILE=release gives the build that users get
build-python: .tools/venv/installed
	VIRTUAL_ENV="$(VENV)" "$(VENV)/bin/maturin" develop --quiet --locked --profile $(PYTHON_PROFILE)

test-python: build-python
	"$(VENV)/bin/pytest" -q
	PYTHONPATH="$(CLIENT_36)" "$(VENV)/bin/pytest" -q bindings-py/tests/test_official_client.py

lint-python: .tools/venv/installed
	"$(VENV)/bin/ruff" check
	"$(VENV)/bin/ruff" format --check
	"$(VENV)/bin/mypy"

include conformance/conformance.mk
include playground/playground.mk
include scripts/release.mk
