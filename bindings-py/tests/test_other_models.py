"""The objects of lightkube, kr8s and pydantic."""

from datetime import datetime, timedelta, timezone
from typing import Annotated, Any
from uuid import UUID

import pytest
from support import as_read, overlay, pod, refusal

import kubepatch

ONE_PM_IN_PARIS = datetime(2025, 1, 31, 13, tzinfo=timezone(timedelta(hours=1)))
NOON = "2025-01-31T12:00:00Z"


def test_lightkube():
    pytest.importorskip("lightkube")
    from lightkube.generic_resource import create_namespaced_resource
    from lightkube.models.meta_v1 import ObjectMeta
    from lightkube.models.networking_v1 import NetworkPolicyIngressRule, NetworkPolicyPeer
    from lightkube.resources.core_v1 import Pod

    assert kubepatch.patch(Pod.from_dict(pod(hostIPC=True)), overlay(image="web:2")) == pod("web:2", hostIPC=True)
    assert as_read(NetworkPolicyIngressRule(from_=[NetworkPolicyPeer()])) == {"from": [{}]}
    generic = create_namespaced_resource("example.test", "v1", "Widget", "widgets")
    read = as_read(generic(metadata=ObjectMeta(creationTimestamp=ONE_PM_IN_PARIS), spec={"size": None}))
    assert (read["metadata"], read["spec"]) == ({"creationTimestamp": NOON}, {"size": None})


def test_kr8s():
    objects = pytest.importorskip("kr8s.asyncio.objects")
    original = objects.Pod({key: pod()[key] for key in ("metadata", "spec")})
    assert kubepatch.patch(original, overlay(image="web:2")) == pod("web:2")
    assert kubepatch.diff(original, objects.Pod(pod("web:2"))) == kubepatch.diff(pod(), pod("web:2"))
    assert as_read(original.spec) == pod()["spec"]


@pytest.mark.parametrize("module", ["pydantic", "pydantic.v1"])
def test_pydantic_aliases_defaults_and_none(module):
    pydantic = pytest.importorskip(module)

    class Spec(pydantic.BaseModel):
        host_ipc: bool = pydantic.Field(True, alias="hostIPC")
        hostname: str | None = None
        labels: dict[str, str | None]
        since: datetime

    spec = Spec(labels={"old": None}, since=ONE_PM_IN_PARIS)
    assert as_read(spec) == {"hostIPC": True, "labels": {"old": None}, "since": NOON}
    assert kubepatch.combine([spec], kind="PodSpec") == as_read(spec)


def test_pydantic_serializers_count_and_its_losses_do_not():
    pydantic = pytest.importorskip("pydantic")

    class Settings(pydantic.BaseModel):
        uid: UUID = UUID(int=1)
        wait: Annotated[timedelta, pydantic.PlainSerializer(lambda it: f"{it.seconds}s", when_used="json")]
        password: pydantic.SecretStr
        extra: Any = None

    settings = Settings(wait=timedelta(minutes=1), password="hunter2")
    assert as_read(settings) == {"uid": str(UUID(int=1)), "wait": "60s", "password": "hunter2"}
    assert as_read(pydantic.RootModel[list[int]]([1])) == [1]
    settings.extra = [float("nan")]
    assert refusal(as_read, settings).path == ".value.extra[0]"
    settings.extra = object()
    assert refusal(as_read, settings).path == ".value"
