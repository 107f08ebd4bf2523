"""The models of the official client. `make test-python` runs this file with versions 36 and 37."""

import json
from datetime import datetime, timezone

import pytest
from support import ROOT, as_read, overlay, pod, read_cases, refusal, widget, widget_crd

import kubepatch
from kubepatch import _models

client = pytest.importorskip("kubernetes.client")

NOON = datetime(2025, 1, 31, 12, tzinfo=timezone.utc)


def model_pod(image="web:1", identified=True, **spec):
    containers = [client.V1Container(name="app", image=image), client.V1Container(name="proxy", image="proxy:1")]
    return client.V1Pod(
        **({"api_version": "v1", "kind": "Pod"} if identified else {}),
        metadata=client.V1ObjectMeta(name="web", namespace="default"),
        spec=client.V1PodSpec(containers=containers, **spec),
    )


def deserialized(data):
    """`data` as the client would return it from a server."""
    group, _, version = data["apiVersion"].rpartition("/")
    name = f"{version.capitalize()}{data['kind']}"
    return client.ApiClient()._ApiClient__deserialize(data, name) if "example" not in group else None


def test_names_come_from_the_attribute_map():
    rule = client.V1NetworkPolicyIngressRule(_from=[client.V1NetworkPolicyPeer(ip_block=client.V1IPBlock(cidr="::/0"))])
    assert as_read(rule) == {"from": [{"ipBlock": {"cidr": "::/0"}}]}
    assert as_read(model_pod(host_ipc=True)) == pod(hostIPC=True)
    assert as_read(client.V1JSONSchemaProps(ref="#", x_kubernetes_list_type="set")) == {
        "$ref": "#",
        "x-kubernetes-list-type": "set",
    }


def test_a_models_none_is_absent_and_a_dicts_none_deletes():
    live = pod(hostname="h")
    assert kubepatch.patch(live, model_pod(hostname=None)) == live
    assert kubepatch.patch(model_pod(hostname="h"), {"spec": {"hostname": None}}) == model_pod()


def test_patch_returns_the_same_type_and_a_patch_is_plain():
    original = model_pod(host_ipc=True)
    patched = kubepatch.patch(original, overlay(image="web:2"))
    assert type(patched) is client.V1Pod
    assert type(patched.spec.containers[0]) is client.V1Container
    assert (original, patched) == (model_pod(host_ipc=True), model_pod("web:2", host_ipc=True))
    assert kubepatch.diff(original, patched) == kubepatch.diff(pod(), pod("web:2"))


def test_a_quantity_may_be_a_number():
    resources = {"limits": {"cpu": 1, "memory": "1Gi"}, "requests": {"cpu": 0.5}}
    volumes = [{"name": "cache", "emptyDir": {"sizeLimit": 1024}}]
    patch = {"spec": {"containers": [{"name": "app", "resources": resources}], "volumes": volumes}}
    spec = kubepatch.patch(model_pod(), patch).spec
    given = spec.containers[0].resources
    quantities = [given.limits["cpu"], given.requests["cpu"], spec.volumes[0].empty_dir.size_limit]
    assert [str(quantity) for quantity in quantities] == ["1", "0.5", "1024"]


def test_every_quantity_of_the_schema_is_known_to_the_models():
    declared = {}
    for line in (ROOT / "schemas/src/builtin.txt").read_text().splitlines():
        if not line.startswith((" ", "@")):
            words = line.split()
        elif "resource.Quantity" in line:
            declared.setdefault(words[0].rpartition(".")[2], set()).add(line.split()[0].rstrip("?"))
    assert declared == _models._QUANTITY_FIELDS


def test_a_subclass_comes_back_as_that_subclass():
    class Sidecar(client.V1Container):
        pass

    patched = kubepatch.patch(Sidecar(name="proxy"), {"env": [{"name": "A"}]})
    assert (type(patched), patched.env) == (Sidecar, [client.V1EnvVar(name="A")])


def test_times_round_trip():
    lease = client.V1Lease(
        metadata=client.V1ObjectMeta(creation_timestamp=NOON), spec=client.V1LeaseSpec(renew_time=NOON)
    )
    assert as_read(lease) == {
        "metadata": {"creationTimestamp": "2025-01-31T12:00:00Z"},
        "spec": {"renewTime": "2025-01-31T12:00:00.000000Z"},
    }
    patched = kubepatch.patch(lease, {"spec": {"acquireTime": "2025-01-31T13:00:00.5+01:00"}})
    assert (patched.spec.renew_time, patched.spec.acquire_time) == (NOON, NOON.replace(microsecond=500_000))


def test_recorded_objects_round_trip_as_the_client_reads_them():
    lives = (case["live"] for case in read_cases(ROOT / "conformance/cases/server.jsonl") if case["live"])
    models = [model for model in map(deserialized, lives) if model]
    assert len({type(model) for model in models}) >= 5
    for model in models:
        assert kubepatch.patch(model, {}) == model
        sent = client.ApiClient().sanitize_for_serialization(model)
        assert as_read(model) == json.loads(json.dumps(sent).replace("+00:00", "Z"))


@pytest.mark.parametrize(
    ("patch", "kind", "path"),
    [
        (overlay(futureField="hunter2"), "unknown-field", ".spec.containers[0].futureField"),
        ({"spec": {"containers": None}}, "invalid-value", ".spec.containers"),
        ({"spec": {"affinity": "hunter2"}}, "invalid-value", ".spec.affinity"),
        ({"metadata": {"deletionTimestamp": "hunter2"}}, "invalid-value", ".metadata.deletionTimestamp"),
    ],
)
def test_what_a_model_cannot_hold_is_refused_and_never_dropped(patch, kind, path):
    error = refusal(kubepatch.patch, model_pod(), patch)
    assert (error.kind, error.path) == (kind, path)
    assert "hunter2" not in str(error)


def test_the_class_names_the_kind_of_a_model_that_does_not():
    bare, changed = model_pod(identified=False), model_pod("web:2", identified=False)
    expected = kubepatch.diff(pod(), pod("web:2"))
    assert kubepatch.diff(bare, changed) == kubepatch.diff(pod(), changed) == expected
    assert kubepatch.diff(bare, json.dumps(pod("web:2"))) == expected
    assert kubepatch.patch(bare, expected) == changed
    assert kubepatch.patch(bare.spec, expected["spec"]) == changed.spec
    assert kubepatch.patch_type(bare) == "strategic"
    stored = kubepatch.server_side_apply(None, bare, field_manager="ci")
    assert (stored.api_version, stored.kind, stored.metadata.managed_fields[0].manager) == ("v1", "Pod", "ci")
    assert kubepatch.extract(stored, field_manager="ci") == pod()


@pytest.mark.parametrize(
    ("name", "api_version"),
    [("V1Ingress", "networking.k8s.io/v1"), ("V2HorizontalPodAutoscaler", "autoscaling/v2"), ("V1Service", "v1")],
)
def test_the_class_names_the_api_version(name, api_version):
    fields = {"metadata": client.V1ObjectMeta(name="a")}
    if name.startswith("V2"):
        target = client.V2CrossVersionObjectReference(kind="Deployment", name="a")
        fields["spec"] = client.V2HorizontalPodAutoscalerSpec(max_replicas=1, scale_target_ref=target)
    assert kubepatch.client_side_apply(None, getattr(client, name)(**fields)).manifest["apiVersion"] == api_version


def test_the_two_kinds_named_event_are_told_apart():
    metadata = client.V1ObjectMeta(name="a")
    events = [
        client.CoreV1Event(metadata=metadata, involved_object=client.V1ObjectReference()),
        client.EventsV1Event(metadata=metadata, event_time=NOON),
    ]
    assert [kubepatch.client_side_apply(None, it).manifest["apiVersion"] for it in events] == ["v1", "events.k8s.io/v1"]
    assert [kubepatch.patch(it, {"reason": "Moved"}).reason for it in events] == ["Moved", "Moved"]


def test_a_crd_model_loads():
    crd = deserialized(widget_crd())
    for crds in (crd, [crd], client.V1CustomResourceDefinitionList(items=[crd], kind="CustomResourceDefinitionList")):
        schema = kubepatch.Schema.builtin().with_crds(crds)
        assert kubepatch.patch(widget(a=1, b=2), {"parts": [{"id": "b", "size": 3}]}, schema=schema) == widget(a=1, b=3)


def test_a_snake_case_dict_is_refused():
    for documents in [(model_pod().to_dict(), {}), (pod(), model_pod().to_dict())]:
        error = refusal(kubepatch.patch, *documents)
        assert (error.kind, error.path) == ("invalid-value", ".api_version")
        assert "snake_case" in str(error)
        assert "to_dict()" in str(error)


def test_objects_of_the_dynamic_client():
    from kubernetes.dynamic.resource import ResourceInstance

    assert kubepatch.patch(ResourceInstance(None, pod()), overlay(image="web:2")) == pod("web:2")


def answer(call, *documents, **options):
    try:
        result = call(*documents, **options)
    except kubepatch.PatchError as error:
        return error.kind, error.path
    return json.loads(result) if isinstance(result, str) else result


def test_models_and_their_texts_give_the_same_answers_on_the_generated_cases():
    compared = 0
    for case in read_cases(ROOT / "conformance/cases/generated.jsonl"):
        if case["op"] == "patch" or "kind" in case:
            continue
        try:
            models = [deserialized(case[key]) for key in ("original", "modified", "current") if key in case]
        except (AttributeError, KeyError, TypeError, ValueError):
            continue  # The client has no such class, or the case lacks a field that it requires.
        sent = map(client.ApiClient().sanitize_for_serialization, models)
        texts = [json.dumps(data).replace("+00:00", "Z") for data in sent]
        call = getattr(kubepatch, case["op"])
        assert answer(call, *models, type=case["type"]) == answer(call, *texts, type=case["type"]), case["name"]
        compared += 1
    assert compared >= 20


def test_a_subclass_may_compute_a_field():
    class Pinned(client.V1EnvVar):
        pass

    class Shouting(client.V1EnvVar):
        def __getattribute__(self, name):
            value = super().__getattribute__(name)
            return value.upper() if name == "value" and value else value

    pinned = Pinned(name="A", value="b")
    Pinned.value = property(lambda self: self.name + "!")
    assert as_read(pinned) == {"name": "A", "value": "A!"}
    assert as_read(Shouting(name="A", value="b")) == {"name": "A", "value": "B"}


def test_the_clients_own_classes_are_read_without_python_code():
    assert "from" in dict(_models.stored_fields(client.V1NetworkPolicyIngressRule)).values()
    assert len(_models.stored_fields(client.V1PodSpec)) == len(client.V1PodSpec.attribute_map)


def test_a_model_that_contains_itself_is_refused():
    schema = client.V1JSONSchemaProps(all_of=[])
    schema.all_of.append(schema)
    assert "contains itself" in str(refusal(as_read, schema))
