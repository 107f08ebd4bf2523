"""`overlay` and `dump_yaml` in each form of document."""

import json
import runpy

import pytest
from kubernetes import client
from support import ROOT, widget, widget_crd

import kubepatch

SERVICE = {"apiVersion": "v1", "kind": "Service", "spec": {"ports": [{"port": 443}]}}
QUIC = {"port": 443, "protocol": "UDP"}


@pytest.mark.parametrize("form", [dict, json.dumps, lambda it: json.dumps(it).encode()])
def test_a_result_has_the_form_of_the_object_or_is_none(form):
    result = kubepatch.overlay(form(SERVICE), {"spec": {"ports": [QUIC]}})
    assert type(result) is type(form(SERVICE))
    assert (result if form is dict else json.loads(result))["spec"]["ports"] == [{"port": 443}, QUIC]
    assert kubepatch.overlay(form(SERVICE), {"$patch": "delete"}) is None


def test_models_go_in_and_out_and_need_no_kind():
    def pod(**fields):
        return client.V1Pod(spec=client.V1PodSpec(containers=[client.V1Container(name="base", **fields)]))

    assert kubepatch.overlay(pod(image="a"), pod(args=["b"])) == pod(image="a", args=["b"])
    assert kubepatch.overlay(pod(), {"$patch": "delete"}) is None
    assert kubepatch.dump_yaml([pod()]) == "apiVersion: v1\nkind: Pod\nspec:\n  containers:\n  - name: base\n"


def test_a_fragment_is_checked_against_its_kind():
    with pytest.raises(kubepatch.PatchError, match="did you mean `replicas`") as raised:
        kubepatch.overlay({}, {"replcas": 2}, kind="DeploymentSpec")
    assert (raised.value.kind, raised.value.path) == ("unknown-field", ".replcas")


def test_a_fragment_is_validated_as_its_kind():
    [error] = kubepatch.validate({"containers": [{"name": "app"}]}, kind="PodSpec")
    assert error.path == '.containers[name="app"].image'


def test_dump_yaml_takes_any_iterable_or_one_document():
    text = kubepatch.dump_yaml(it for it in [SERVICE, None, '{"on": "no"}'])
    assert kubepatch.load_yaml(text) == [SERVICE, {"on": "no"}]
    assert kubepatch.dump_yaml(SERVICE) == kubepatch.dump_yaml([SERVICE])
    assert kubepatch.dump_yaml([]) == ""


def test_the_pod_overlay_example(capsys):
    runpy.run_path(str(ROOT / "examples/python/pod_overlay.py"))
    *printed, error = capsys.readouterr().out.splitlines()
    [pod] = kubepatch.load_yaml("\n".join(printed))
    [container] = pod["spec"]["containers"]
    assert container["args"] == ["airflow", "tasks", "run", "--verbose"]
    assert [list(variable.items())[1][0] for variable in container["env"]] == ["value", "valueFrom", "value"]
    assert [variable["name"] for variable in container["env"]] == ["HOST", "PASSWORD", "URL"]
    assert error.endswith('new container with no image; did you mean "base"?')


def test_a_list_without_keys_follows_the_option():
    def tolerations(**options):
        spec, patch = {"tolerations": [{"key": "a"}]}, {"tolerations": [{"key": "b"}]}
        return [item["key"] for item in kubepatch.overlay(spec, patch, kind="PodSpec", **options)["tolerations"]]

    assert tolerations(unkeyed_lists="append") == ["a", "b"]
    assert tolerations(unkeyed_lists="replace") == ["b"]
    with pytest.raises(kubepatch.PatchError, match="unkeyed_lists"):
        tolerations()
    with pytest.raises(kubepatch.PatchError, match='not "merge"'):
        tolerations(unkeyed_lists="merge")


def test_a_diff_that_replaces_a_list_is_locked_by_default():
    read = {**SERVICE, "metadata": {"resourceVersion": "7"}}
    wanted = kubepatch.overlay(read, {"spec": {"ports": [QUIC]}})
    assert kubepatch.diff(read, wanted)["metadata"] == {"resourceVersion": "7"}
    assert "metadata" not in kubepatch.diff(read, wanted, lock=False)


def test_each_of_thousands_of_misspelt_fields_gets_its_suggestion():
    numbers = range(2000)
    definition = widget_crd()
    spec = {"type": "object", "properties": {f"field{number}Name": {"type": "string"} for number in numbers}}
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = spec
    misspelt = {**widget(), "spec": {f"field{number}Nmae": "a" for number in numbers}}
    errors = kubepatch.validate(misspelt, schema=kubepatch.Schema.builtin().with_crds(definition))
    assert len(errors) == 2000
    assert all(error.segments[-1].replace("Nmae", "Name") in str(error) for error in errors)
