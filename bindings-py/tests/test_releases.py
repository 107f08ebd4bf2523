import pickle

import pytest

import kubepatch
from kubepatch import PatchError, Schema

POD = {
    "apiVersion": "v1",
    "kind": "Pod",
    "metadata": {"name": "web"},
    "spec": {"hostnameOverride": "shop", "containers": [{"name": "web", "image": "nginx"}]},
}
OPENAPI = {"swagger": "2.0", "definitions": {"Pool": {"properties": {"size": {"type": "integer"}}}}}


def keeps_hostname(schema):
    return "hostnameOverride" in kubepatch.server_create(POD, field_manager="ci", schema=schema)["spec"]


def test_a_pickle_keeps_the_version_and_the_gates():
    assert not keeps_hostname(Schema.builtin("1.34"))
    schema = pickle.loads(pickle.dumps(Schema.builtin("v1.34.1", {"HostnameOverride": True}).with_crds([])))
    assert schema.version == "1.34"
    assert keeps_hostname(schema)
    assert pickle.loads(pickle.dumps(Schema.from_openapi(OPENAPI, version="1.32"))).version == "1.32"
    assert Schema.builtin().version is None


def test_bad_arguments_are_named():
    with pytest.raises(PatchError, match=r"1\.31 to 1\.37"):
        Schema.builtin("1.30")
    with pytest.raises(PatchError, match='did you mean "ImageVolume"'):
        Schema.builtin(feature_gates={"ImageVolumes": True})
    for gates in (["ImageVolume"], {"ImageVolume": "false"}):
        with pytest.raises(TypeError, match="feature_gates"):
            Schema.builtin(feature_gates=gates)
