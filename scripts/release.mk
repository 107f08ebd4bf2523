# A release's files, its site and its long checks, which the Makefile includes. docs/releasing.md has the steps.

.PHONY: dist check-install check-dist site release-check release-wheel release-library

DIST_PROFILE ?= release
# The repository's URL, for the packages' metadata and links.
REPOSITORY ?=

## This platform's release files, in dist/. DIST_PROFILE=dev skips the optimiser
dist: node jdk .tools/venv/installed
	rm -rf dist
	PATH="$(VENV)/bin:$$PATH" PYTHONPATH=scripts python -m release --profile $(DIST_PROFILE) --repository "$(REPOSITORY)"

# After `make test`, this profile compiles little.
## Builds the release files unoptimised, installs each, and runs the action and the hook on them
check-install: DIST_PROFILE = dev
check-install: check-dist

check-dist: dist .tools/venv/release-tools
	scripts/check-install/run
	"$(VENV)/bin/pytest" -q scripts/tests

.tools/venv/release-tools: scripts/requirements.txt .tools/venv/installed
	"$(VENV)/bin/pip" install --quiet -r $<
	touch $@

.tools/typedoc/node_modules/.bin/typedoc:
	npm install --prefix .tools/typedoc --no-audit --no-fund --ignore-scripts typedoc@0.28 typescript@6

SITE := $(CURDIR)/target/site
## The playground and each language's reference, in target/site
site: build-playground jdk .tools/venv/release-tools .tools/typedoc/node_modules/.bin/typedoc
	rm -rf "$(SITE)" && cp -R playground/dist "$(SITE)"
	PYTHONPATH=scripts "$(VENV)/bin/python" -m release.notices >> "$(SITE)/licences.txt"
	mkdir "$(SITE)/reference" && cp scripts/release/reference.html "$(SITE)/reference/index.html"
	scripts/release/python-reference "$(VENV)/bin/pdoc" "$(SITE)/reference/python"
	.tools/typedoc/node_modules/.bin/typedoc --tsconfig bindings-wasm/tsconfig.json --name kubepatch --readme none \
		--disableSources --logLevel Error --out "$(SITE)/reference/typescript" \
		$(patsubst %,bindings-wasm/js/%.ts,index lite pulumi cdk8s testing)
	rm -rf target/lint/doc
	K8S_OPENAPI_ENABLED_VERSION=1.34 cargo doc --locked --no-deps --all-features --target-dir target/lint \
		-p kubepatch -p kubepatch-cluster
	cp -R target/lint/doc "$(SITE)/reference/rust"
	$(MAVEN) javadoc:javadoc
	cp -R bindings-jvm/target/reports/apidocs "$(SITE)/reference/java"
	cd "$(SITE)/reference" && ls $$(sed -n 's/.*href="\([^"]*\)".*/\1/p' index.html)

# The parts of `make release-check`, the longest first. Each is a target too, as in `make release-check-soak`.
PARTS := clients sources pulumi fuzz go releases sequences newest histories worlds newest-worlds rules deploys \
	native soak protobuf schemas oldest-rust installs
PART_TARGETS := $(addprefix release-check-,$(PARTS))
.PHONY: $(PART_TARGETS)

## What is too slow for every change, in parts for `make -k -j2`
release-check: $(PART_TARGETS)

# What several parts use is built before them, and none builds it again while another runs.
BUILT_ONCE := dist build-debug build-python node build-c build-measures
RELEASE_LIBRARY := $(CURDIR)/target/release-library/lib
NEWEST := $(lastword $(RELEASES))
NEWEST_SERVER := $(CURDIR)/.tools/kubernetes/$(NEWEST)

# A part's goals run in turn, as they may share files. The log of one that fails is shown.
$(PART_TARGETS): release-check-%: | kube .tools/venv/release-tools
	@mkdir -p target/release-check && log=target/release-check/$*.log && started=$$(date +%s) && \
	if $(MAKE) --jobs=1 --keep-going $(addprefix --old-file=,$(BUILT_ONCE)) \
		LIBRARY_FOLDER="$(RELEASE_LIBRARY)" $(GOALS) >$$log 2>&1; \
	then result=passed; grep "^skipped" $$log; else result=FAILED; tail -n 40 $$log; fi; \
	echo "$@ $$result in $$(($$(date +%s) - started)) s: $$log"; [ $$result = passed ]

# The judges and the soaks get the wheel and the C library that users get. Each part that uses the
# virtual environment waits for this. `make build-python` puts the debug build back.
release-wheel: dist .tools/venv/release-tools
	"$(VENV)/bin/pip" install --quiet --force-reinstall --no-deps dist/*.whl

release-library: dist
	rm -rf $(dir $(RELEASE_LIBRARY)) && mkdir -p $(dir $(RELEASE_LIBRARY))
	tar -xzf dist/libkubepatch-*.tar.gz --strip-components=1 -C $(dir $(RELEASE_LIBRARY))

$(NEWEST_SERVER)/bin/etcd: | kube
	scripts/install-apiserver $(NEWEST) "$(NEWEST_SERVER)"
	ln -sf "$(KUBE_BIN)/etcd" "$(KUBE_BIN)/kubectl" "$(@D)"

# These spend their time compiling Go, which is sooner done without the optimiser.
UNOPTIMISED_GO := $(addprefix release-check-,clients protobuf schemas)
$(UNOPTIMISED_GO): export CGO_ENABLED = 0
$(UNOPTIMISED_GO): export GOFLAGS += '-gcflags=all=-N -l -dwarf=false'

release-check-sources: GOALS = check-source-installs
release-check-sources: dist

# For each target. The weekly workflow gives more.
release-check-fuzz: FUZZ_SECONDS = 15
release-check-fuzz: GOALS = install-cargo-fuzz fuzz FUZZ_SECONDS=$(FUZZ_SECONDS)

release-check-go: BENCH_PROFILE = quick
release-check-go: GOALS = lint-go-benches conformance-go CASES=1000000 GENERATED="target/$(BENCH_PROFILE)/generated target/judge" \
	bench-refusals bench-growth BENCH_PROFILE=$(BENCH_PROFILE)
release-check-go: build-measures

# A server later than 1.34 is built from source, once.
OLDER_RELEASES ?= $(filter-out $(NEWEST),$(RELEASES))
release-check-releases: GOALS = $(addprefix conformance-kubernetes-,$(OLDER_RELEASES))
release-check-releases: release-wheel

release-check-newest: GOALS = conformance-kubernetes-$(NEWEST)
release-check-newest: release-wheel | $(NEWEST_SERVER)/bin/etcd

release-check-sequences: GOALS = conformance-sequences REQUESTS=20000 SEED=15
release-check-sequences: build-debug release-wheel

release-check-histories: GOALS = conformance-histories APPLIES=20100 SEED=5
release-check-histories: release-wheel

release-check-worlds: GOALS = conformance-worlds WORLD_WRITES=10000 SEED=7
release-check-worlds: release-wheel

release-check-newest-worlds: GOALS = conformance-worlds WORLD_WRITES=10000 SEED=8 WORLD_SERVER="$(NEWEST_SERVER)/bin"
release-check-newest-worlds: release-wheel | $(NEWEST_SERVER)/bin/etcd

release-check-rules: GOALS = conformance-rules conformance-rules-$(NEWEST) REFUSED=2000 SEED=7
release-check-rules: build-debug | $(NEWEST_SERVER)/bin/etcd

release-check-clients: GOALS = conformance-envtest conformance-workloads
release-check-clients: build-debug release-wheel

release-check-pulumi: GOALS = conformance-pulumi
release-check-pulumi: build-debug release-wheel

release-check-deploys: GOALS = conformance-helm conformance-deploys conformance-pods
release-check-deploys: build-debug

# All that uses Maven's build folder.
release-check-native: GOALS = valgrind-c conformance-fabric8-8 soak-java site
release-check-native: build-debug release-library release-wheel

release-check-soak: GOALS = soak-python soak-node
release-check-soak: release-wheel

release-check-protobuf: GOALS = $(addprefix conformance-protobuf-,$(RELEASES))
release-check-protobuf: build-debug

release-check-schemas: GOALS = conformance-schemas
release-check-schemas: release-wheel

release-check-oldest-rust: GOALS = check-oldest-rust

release-check-installs: GOALS = check-dist
release-check-installs: release-wheel

.PHONY: check-source-installs check-oldest-rust install-cargo-fuzz lint-go-benches

check-source-installs: dist
	scripts/check-install/run clone sdist git

install-cargo-fuzz:
	cargo fuzz --version || cargo install --locked --debug cargo-fuzz

lint-go-benches:
	go -C benches/go vet ./...

OLDEST_RUST := $(shell sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)

.tools/oldest-rust/bin/cargo:
	scripts/conda-install "$(CURDIR)/.tools/oldest-rust" rust=$(OLDEST_RUST)

check-oldest-rust: .tools/oldest-rust/bin/cargo
	PATH="$(CURDIR)/$(<D):$$PATH" cargo check --locked -p kubepatch -p kubepatch-cli --target-dir target/oldest
