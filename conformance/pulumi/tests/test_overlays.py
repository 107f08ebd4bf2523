"""Every way to attach an overlay, in a plain and in an inline program, with the oldest and the newest SDK."""

import base64
import json
import re

import pytest
from projects import SECRET, kubectl

# The components that take a `transformations` argument, and those whose objects the provider makes.
LOCAL = ["chart-v3", "group", "file", "kustomize"]
REMOTE = ["chart-v4", "group-v2", "file-v2", "kustomize-v2"]
RESOURCES = ["resource", "secret-spec", "parent", "stack"]
WAYS = [
    *(f"transforms-{maker}" for maker in [*RESOURCES, *LOCAL, *REMOTE]),
    *(f"transformations-{maker}" for maker in [*RESOURCES, *LOCAL]),
    *(f"argument-{maker}" for maker in LOCAL),
]
OUT_OF_REACH = [*(f"transformations-{maker}" for maker in REMOTE), "transforms-release"]
PLACES = ["transforms", "transformations"]
LATE_KEYS = [f"{place}-{key}-key" for place in PLACES for key in ("unknown", "secret")]
# How Pulumi's files spell an unknown value.
UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"


def write_source(folder):
    """A folder that is both a chart and a kustomization, of a Deployment and a ConfigMap."""
    labels = {"app": folder.name}
    pod = {"containers": [{"name": "app", "image": "app:1", "args": ["serve"]}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    objects = [{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": folder.name}, "spec": spec}]
    if folder.name.startswith("argument"):
        objects.append({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": folder.name}})
    (folder / "templates").mkdir(parents=True)
    (folder / "templates/objects.yaml").write_text("\n---\n".join(json.dumps(it, indent=1) for it in objects))
    (folder / "Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
    (folder / "kustomization.yaml").write_text("resources: [templates/objects.yaml]")


@pytest.fixture(params=["plain-oldest", "inline-oldest", "plain-newest", "inline-newest"])
def project(request, new_project, in_memory):
    project = new_project(in_memory, *request.param.split("-"))
    for name in [*WAYS, *OUT_OF_REACH]:
        write_source(project.folder / "sources" / name)
    return project


def stored(project, resource):
    return {it["metadata"]["name"]: it for it in kubectl(project.kubeconfig, "get", resource)["items"]}


def containers(deployment):
    return deployment["spec"]["template"]["spec"]["containers"]


def values(container):
    return {it["name"]: it["value"] for it in container["env"]}


def annotations(name, source_id):
    own = {"own": source_id} if is_written_in_the_program(name) else {}
    return {"added": source_id, "known": "yes", **own}


def is_written_in_the_program(name):
    return name.partition("-")[2] not in [*LOCAL, *REMOTE]


def usable(project, ways):
    # That release's Python class for kustomize/v2 fails on its own result, with or without an overlay.
    is_faulty = (project.language, project.sdk) == ("python", "oldest")
    return [way for way in ways if not (is_faulty and way.endswith("kustomize-v2"))]


def test_every_way_patches_and_keeps_secrets_and_unknowns(project):
    ways = usable(project, WAYS)
    preview = project.preview("everyWay", ways=ways)
    assert preview.ok, preview.output
    planned = {it["metadata"]["name"]: it for it in project.planned_inputs().values() if it.get("kind") == "Deployment"}
    assert sorted(planned) == sorted([*ways, *LATE_KEYS])
    for name, deployment in planned.items():
        if name.endswith("secret-spec"):
            # It is one secret Output that holds an unknown, which the newer SDKs encrypt.
            assert deployment["spec"] == UNKNOWN or "ciphertext" in deployment["spec"], name
            continue
        assert deployment["spec"]["template"]["metadata"]["annotations"] == annotations(name, UNKNOWN), name
        if name.endswith("unknown-key"):
            assert containers(deployment) == UNKNOWN, name
        else:
            # The provider encrypts the whole list that holds a secret.
            assert "ciphertext" in containers(deployment), name

    up = project.up("everyWay", ways=ways)
    assert up.ok, up.output
    deployments = stored(project, "deployments")
    assert sorted(deployments) == sorted(planned)
    added = {"SECRET": SECRET, "BOTH": f"default/source:{SECRET}", "NESTED": SECRET}
    for name, deployment in deployments.items():
        [app] = containers(deployment)
        own = {"OWN": SECRET} if is_written_in_the_program(name) else {}
        assert (app["image"], app["args"], values(app)) == ("app:2", ["serve", "--verbose"], own | added), name
        assert deployment["spec"]["template"]["metadata"]["annotations"] == annotations(name, "default/source"), name
    encoded = base64.b64encode(SECRET.encode()).decode()
    for place in PLACES:
        assert stored(project, "secrets")[place]["data"] == {"own": encoded, "added": encoded}
    assert stored(project, "configmaps").keys() - {"kube-root-ca.crt"} == {"source"}
    # The search for the secret, which follows every run, does find what is not one.
    assert "test.json" in project.files_with("transforms-chart-v4")


def test_a_selector_that_matches_nothing_fails_the_preview(project):
    ways = usable(project, OUT_OF_REACH)
    preview = project.preview("unmatched", ways=ways)
    assert not preview.ok, preview.output
    failures = dict(re.findall(r'nothing in the program matches {[^}]*"name": ?"([\w-]+)"}(.*)', preview.output))
    assert sorted(failures) == sorted([*ways, "wbe"]), preview.output
    assert '["transforms-resource"]' in failures["wbe"]
    assert "no option reaches the objects of a helm/v3 Release" in failures["transforms-release"]
    for maker in usable(project, REMOTE):
        assert re.search("`transformations` do not reach .*`transforms`", failures[f"transformations-{maker}"])


def test_an_error_names_the_object_and_the_selector(project):
    preview = project.preview("misspelt")
    assert not preview.ok, preview.output
    named = r'replcas.*Deployment \\?"transforms-chart-v4\\?", chosen by {\\?"kind'
    assert re.search(named, preview.output), preview.output
    assert "nothing in the program matches" not in preview.output
