"""`kubepatch.pulumi`, with the real SDKs under mocks. Each test runs a whole program."""

import asyncio
import contextvars

import pulumi
import pulumi_kubernetes as k8s
import pytest
from pulumi.runtime import rpc, settings, stack
from pulumi_kubernetes.core import v1 as core
from support import recorded_case

import kubepatch
from kubepatch.pulumi import assert_patch, overlay, patch_conflicts

PROXY = recorded_case("kube-proxy-two-conflicts")
WEB = {"kind": "Pod", "name": "web"}
NEW_IMAGE = {"spec": {"containers": [{"name": "app", "image": "app:2"}]}}


class Mocks(pulumi.runtime.Mocks):
    def __init__(self):
        self.inputs = {}

    def new_resource(self, args):
        self.inputs[args.name] = args.inputs
        return args.name, PROXY["live"] if args.name == "live" else args.inputs

    def call(self, args):
        return {"result": kubepatch.load_yaml(args.args["text"])}


def run(program):
    """The inputs that reach the provider, by the resource's name."""
    mocks = Mocks()

    async def main():
        settings.reset_options()
        pulumi.runtime.set_mocks(mocks)
        await stack.run_pulumi_func(program)

    contextvars.copy_context().run(asyncio.run, main())
    return mocks.inputs


def pod(callback, spec, metadata=None):
    options = pulumi.ResourceOptions(transformations=[callback])
    return core.Pod("web", metadata=metadata, spec=spec, opts=options)


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: pulumi.Output.from_input(it)])
def test_args_classes_and_dicts_in_either_spelling(wrap):
    def program():
        app = core.ContainerArgs(name=wrap("app"), image="app:1", image_pull_policy="Never", tty=True)
        spec = {"containers": [app, {"name": "log"}], "host_ipc": True, "node_selector": {"host_ipc": "a"}}
        change = {"name": "app", "imagePullPolicy": "Always", "tty": None, "$append/env_from": [{"prefix": "P"}]}
        patch = {"spec": {"containers": [change], "security_context": core.PodSecurityContextArgs(run_as_user=1)}}
        resource = pod(overlay(WEB, patch), wrap(spec), wrap({"name": wrap("web")}))
        assert isinstance(resource.api_version, pulumi.Output)

    app = {"name": "app", "image": "app:1", "imagePullPolicy": "Always", "envFrom": [{"prefix": "P"}]}
    assert run(program)["web"]["spec"] == {
        "containers": [app, {"name": "log"}],
        "hostIPC": True,
        "nodeSelector": {"host_ipc": "a"},
        "securityContext": {"runAsUser": 1},
    }


def test_a_secret_stays_one():
    def program():
        env = [{"name": "TOKEN", "value": pulumi.Output.secret("s")}]
        pod(overlay(WEB, {"spec": {"containers": [{"name": "app", "env": env}]}}), {"containers": [{"name": "app"}]})

    spec = {"containers": [{"name": "app", "env": [{"name": "TOKEN", "value": "s"}]}]}
    assert run(program)["web"]["spec"] == rpc.wrap_rpc_secret(spec)


def test_the_secrets_and_floats_that_transforms_are_handed():
    def program():
        spec = {"containers": [{"name": "app", "ports": [{"containerPort": 80.0}]}]}
        props = {"apiVersion": "v1", "kind": "Pod", "spec": rpc.wrap_rpc_secret(spec)}
        args = pulumi.ResourceTransformArgs(True, "kubernetes:core/v1:Pod", "web", props, pulumi.ResourceOptions())
        named = [{"name": "app", "ports": [{"containerPort": 80, "name": "http"}]}]
        result = overlay(WEB, {"spec": {"containers": named}})(args)
        assert result.props == {**props, "spec": rpc.wrap_rpc_secret({"containers": named})}

    run(program)


def test_a_config_group_is_edited_and_pruned():
    def program():
        spec = {"containers": [{"name": "app"}]}
        pods = [{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": it}, "spec": spec} for it in ("web", "db")]
        callbacks = [overlay(WEB, NEW_IMAGE), overlay({**WEB, "name": "db"}, {"$patch": "delete"})]
        k8s.yaml.ConfigGroup("all", yaml=[kubepatch.dump_yaml(pods)], transformations=callbacks)

    inputs = run(program)
    assert inputs["web"]["spec"] == NEW_IMAGE["spec"] and "db" not in inputs


def test_a_selector_that_matches_nothing_fails_the_program():
    def program(**more):
        callback = overlay({**WEB, "name": "wbe", **more}, NEW_IMAGE)
        pod(callback, {"containers": []})
        k8s.helm.v4.Chart("chart", chart="a", opts=pulumi.ResourceOptions(transformations=[callback]))

    with pytest.raises(kubepatch.PatchError, match=r'it has \["web"\].*v4:Chart, so use `transforms`'):
        run(program)
    assert run(lambda: program(optional=True))["web"]["spec"] == {"containers": []}


def test_every_unmatched_selector_is_named_even_one_from_before_the_program():
    earlier = contextvars.copy_context().run(overlay, {**WEB, "name": "earlier"}, NEW_IMAGE)

    def program():
        pod(earlier, {"containers": []})
        overlay({"kind": "Job"}, {})

    with pytest.raises(kubepatch.PatchError, match=r'"earlier".*\n.*"Job"'):
        run(program)


def test_an_unknown_inside_an_output_leaves_the_rest_known():
    # This is how the engine hands `transforms` a field that depends on another resource.
    def program():
        unknown = pulumi.Output.from_input(pulumi.UNKNOWN)
        spec = pulumi.Output.from_input("").apply(lambda _: {"hostname": unknown, "containers": [{"name": "app"}]})
        props = {"apiVersion": "v1", "kind": "Pod", "spec": spec}
        args = pulumi.ResourceTransformArgs(True, "kubernetes:core/v1:Pod", "web", props, pulumi.ResourceOptions())
        overlay(WEB, NEW_IMAGE)(args).props["spec"].apply(lambda known: found.extend(known["containers"]))

    found = []
    run(program)
    assert found == NEW_IMAGE["spec"]["containers"]


@pytest.mark.parametrize("selector", [{"name": "web"}, {**WEB, "nmae": "a"}, {**WEB, "name": ""}, {"labels": {}}])
def test_a_faulty_selector_is_refused(selector):
    with pytest.raises(kubepatch.PatchError, match="selector"):
        overlay(selector, {})


def test_an_error_names_the_object_and_the_selector():
    with pytest.raises(kubepatch.PatchError, match=r'hostNetwork.*Pod "web", chosen by {"kind": "Pod"'):
        run(lambda: pod(overlay(WEB, {"spec": {"host_netwrok": True}}), {"containers": []}))


def test_patch_conflicts_takes_a_resource_and_outputs():
    args = {"metadata": {"name": "kube-proxy"}, "spec": PROXY["manifest"]["spec"]}
    expected = patch_conflicts(PROXY["live"], args)
    assert [conflict.manager for conflict in expected] == ["kubeadm", "kubectl-client-side-apply"]
    assert patch_conflicts(None, args) == patch_conflicts(PROXY["live"], args, force=True) == []
    found = []

    def program():
        live = k8s.apps.v1.DaemonSet.get("live", "kube-system/kube-proxy")
        typed = k8s.apps.v1.DaemonSetPatchArgs(metadata=args["metadata"], spec=pulumi.Output.from_input(args["spec"]))
        patch_conflicts(live, typed).apply(found.extend)

    run(program)
    assert found == expected
    with pytest.raises(kubepatch.ConflictError):
        run(lambda: assert_patch(k8s.apps.v1.DaemonSet.get("live", "kube-system/kube-proxy"), args))
