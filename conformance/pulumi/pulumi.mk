# Pulumi's real engine, with programs in TypeScript and Python. `PULUMI_TESTS="-k story"` runs a part.

PULUMI := .tools/pulumi
PULUMI_ENGINE := go -C conformance/pulumi/engine
PULUMI_SDK_MODULE := github.com/pulumi/pulumi/sdk/v3
PULUMI_PROVIDER_MODULE := github.com/pulumi/pulumi-kubernetes/provider/v4
module_folder = $$($(PULUMI_ENGINE) list -m -f '{{.Dir}}' $1)

conformance-pulumi: $(addprefix $(PULUMI)/,bin/installed oldest/installed newest/installed)
conformance-pulumi: kube build-debug build-python node
	"$(VENV)/bin/pytest" -q conformance/pulumi/tests $(PULUMI_TESTS)

# With no optimisation, a cold build takes about 16 CPU minutes.
$(PULUMI)/bin/installed: $(wildcard conformance/pulumi/engine/go.* conformance/pulumi/engine/*/*.go)
	CGO_ENABLED=0 $(PULUMI_ENGINE) build -o "$(CURDIR)/$(@D)/" '-gcflags=all=-N -l -dwarf=false' \
		-ldflags='-s -X $(PULUMI_SDK_MODULE)/go/common/version.Version=3.215.0 -X $(PULUMI_PROVIDER_MODULE)/pkg/version.Version=4.25.0' \
		./... github.com/pulumi/pulumi/pkg/v3/cmd/pulumi
	cp $(@D)/language-host $(@D)/pulumi-language-nodejs
	mv $(@D)/language-host $(@D)/pulumi-language-python
	cp -f "$(call module_folder,$(PULUMI_SDK_MODULE))/python/cmd/pulumi-language-python-exec" $(@D)
	cp -f "$(call module_folder,$(PULUMI_PROVIDER_MODULE))/cmd/pulumi-resource-kubernetes/schema.json" \
		$(@D)/pulumi-resource-kubernetes.json
	touch $@

# The overlays rely on the SDKs' internals, so they run with those of the engine's release and with the newest.
$(PULUMI)/oldest/installed: NPM_SDKS = @pulumi/pulumi@3.215.0 @pulumi/kubernetes@4.25.0
$(PULUMI)/oldest/installed: PIP_SDKS = pulumi==3.215.0 pulumi-kubernetes==4.25.0
$(PULUMI)/newest/installed: NPM_SDKS = @pulumi/pulumi@3.280.0 @pulumi/kubernetes@4.34.2
$(PULUMI)/newest/installed: PIP_SDKS = pulumi==3.272.0 pulumi-kubernetes==4.34.2
$(PULUMI)/newest/installed: | $(PULUMI)/newest/bin/node
$(PULUMI)/oldest/installed $(PULUMI)/newest/installed: | .tools/venv/installed
	PATH="$(CURDIR)/$(@D)/bin:$$PATH" npm install --prefix $(@D) --no-save --no-audit --ignore-scripts $(NPM_SDKS)
	"$(VENV)/bin/pip" install --quiet --upgrade --target $(@D)/python $(PIP_SDKS)
	touch $@

$(PULUMI)/newest/bin/node:
	scripts/conda-install "$(CURDIR)/$(PULUMI)/newest" nodejs=22
