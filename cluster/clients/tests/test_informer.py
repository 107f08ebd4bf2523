import pytest
from conftest import ROOT, Client


@pytest.mark.parametrize("streams_its_list", ["true", "false"])
def test_an_informer_sees_typed_writes(kubeconfig, streams_its_list):
    informer = Client(ROOT / "target/informer", kubeconfig)
    informer.environment["KUBE_FEATURE_WatchListClient"] = streams_its_list
    events = informer(kubeconfig).splitlines()
    assert events == ["added before 1", "added after 1", "updated after 2", "deleted after 2", "deleted before 1"]
