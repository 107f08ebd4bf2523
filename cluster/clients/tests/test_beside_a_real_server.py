import json
import re
from pathlib import Path

import pytest
from conftest import CHART, kubectl_for

ROWS = Path(__file__).with_name("rows.yaml")


@pytest.fixture(scope="module")
def both(kubeconfig, real_kubeconfig):
    if kubeconfig == real_kubeconfig:
        pytest.skip("there is one server")
    return [kubectl_for(path, "rows") for path in (kubeconfig, real_kubeconfig)]


def rows(kubectl):
    kubectl("apply", "--server-side", "--force-conflicts", "-f", CHART / "crds")
    kubectl("wait", "crd/widgets.example.com", "--for=condition=Established", "--timeout=60s")
    # On the real server, no controller has made it.
    account = {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}}
    kubectl("apply", "--server-side", "-f", "-", stdin=account)
    # The statuses lack fields that only kubectl's own check of a List requires.
    create = ("create", "--validate=false", "-f", ROWS)
    objects = kubectl(*create, "--dry-run=client", "-o", "jsonpath={@}{'\\n'}").splitlines()
    with_status = [line for line in objects if "status" in json.loads(line)]
    created = kubectl.run(*create)
    assert created.returncode == 0, created.stderr
    kubectl(
        "apply", "--server-side", "--force-conflicts", "--subresource=status", "-f", "-", stdin="".join(with_status)
    )
    text = kubectl("get", "-o", "wide", "--show-labels", "-f", ROWS)
    text = re.sub(r"(?<= )(\d+s|\dm(\d+s)?|20\d\d-\S+Z)(?= +\S+( +\S+)*$)", "NOW", text, flags=re.MULTILINE)
    return [line.split() for line in text.splitlines()]


def test_get_prints_the_same_rows(both):
    ours, theirs = map(rows, both)
    assert len(theirs) > 60
    assert ours == theirs


def patch_metadata(kubectl, group_version):
    """What kubectl computes a strategic patch from, for each field."""
    schemas = json.loads(kubectl("get", "--raw", f"/openapi/v3/{group_version}"))["components"]["schemas"]
    keys = ["type", "$ref", "x-kubernetes-patch-strategy", "x-kubernetes-patch-merge-key"]
    return {
        (name, field): [(schema | schema.get("allOf", [{}])[0]).get(key) for key in keys]
        for name, definition in schemas.items()
        for field, schema in definition.get("properties", {}).items()
    }


@pytest.mark.parametrize("group_version", ["api/v1", "apis/apps/v1", "apis/apiextensions.k8s.io/v1"])
def test_openapi_has_the_same_patch_metadata(both, group_version):
    ours, theirs = (patch_metadata(kubectl, group_version) for kubectl in both)
    shared = ours.keys() & theirs.keys()
    assert len(shared) > 100
    assert {key: ours[key] for key in shared} == {key: theirs[key] for key in shared}
