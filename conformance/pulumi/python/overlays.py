import os
from collections.abc import Callable
from functools import cache
from typing import Any

import pulumi
import pulumi_kubernetes as k8s
from pulumi import Output, ResourceOptions
from pulumi_kubernetes.core import v1 as core

from kubepatch.pulumi import overlay

Overlay = Callable[[Any], Any]


def folder(name: str) -> str:
    return os.path.abspath(f"sources/{name}")


def file(name: str) -> str:
    return f"{folder(name)}/templates/objects.yaml"


def secret(value: str = os.environ["SECRET"]) -> Output[str]:
    return Output.secret(value)


@cache
def unknown() -> Output[str]:
    """A value that a first preview does not know."""
    return core.ConfigMap("source", metadata={"name": "source"}).id


def deployment(name: str, opts: ResourceOptions | None, wrap: Callable[[Any], Any] = lambda it: it) -> None:
    env = [core.EnvVarArgs(name="OWN", value=secret())]
    app = core.ContainerArgs(name="app", image="app:1", args=["serve"], env=env)
    metadata = {"labels": {"app": name}, "annotations": {"own": unknown()}}
    spec = {
        "selector": {"match_labels": {"app": name}},
        "template": {"metadata": metadata, "spec": {"containers": [app]}},
    }
    k8s.apps.v1.Deployment(name, metadata={"name": name}, spec=wrap(spec), opts=opts)


def under_parent(name: str, opts: ResourceOptions) -> None:
    deployment(name, ResourceOptions(parent=pulumi.ComponentResource("test:test:App", name, opts=opts)))


def under_stack(name: str, opts: ResourceOptions) -> None:
    for transform in opts.transforms or []:
        pulumi.runtime.register_resource_transform(transform)
    for transformation in opts.transformations or []:
        pulumi.runtime.register_stack_transformation(transformation)
    deployment(name, None)


# Each makes the Deployment `name`, which the test has also written to the folder `sources/name`.
MAKERS: dict[str, Callable[..., object]] = {
    "resource": deployment,
    "secret-spec": lambda name, opts: deployment(name, opts, Output.secret),
    "parent": under_parent,
    "stack": under_stack,
    "chart-v3": lambda name, opts, **more: k8s.helm.v3.Chart(
        name, k8s.helm.v3.LocalChartOpts(path=folder(name), **more), opts
    ),
    "group": lambda name, opts, **more: k8s.yaml.ConfigGroup(name, files=[file(name)], opts=opts, **more),
    "file": lambda name, opts, **more: k8s.yaml.ConfigFile(name, file=file(name), opts=opts, **more),
    "kustomize": lambda name, opts, **more: k8s.kustomize.Directory(name, folder(name), opts=opts, **more),
    "chart-v4": lambda name, opts: k8s.helm.v4.Chart(name, chart=folder(name), opts=opts),
    "group-v2": lambda name, opts: k8s.yaml.v2.ConfigGroup(name, files=[file(name)], opts=opts),
    "file-v2": lambda name, opts: k8s.yaml.v2.ConfigFile(name, file=file(name), opts=opts),
    "kustomize-v2": lambda name, opts: k8s.kustomize.v2.Directory(name, directory=folder(name), opts=opts),
    "release": lambda name, opts: k8s.helm.v3.Release(name, chart=folder(name), opts=opts),
}


def options(place: str, callback: Overlay) -> ResourceOptions:
    if place == "transforms":
        return ResourceOptions(transforms=[callback])
    return ResourceOptions(transformations=[callback])


def attach(name: str, callback: Overlay) -> None:
    """A name such as `transforms-chart-v4` says where the overlay goes, and on what."""
    place, _, maker = name.partition("-")
    if place == "argument":
        dropping = overlay({"kind": "ConfigMap", "name": name}, {"$patch": "delete"})
        MAKERS[maker](name, None, transformations=[callback, dropping])
    else:
        MAKERS[maker](name, options(place, callback))


def in_pod(container: dict[str, Any]) -> dict[str, Any]:
    metadata = {"annotations": {"added": unknown(), "known": "yes"}}
    return {"spec": {"template": {"metadata": metadata, "spec": {"containers": [container]}}}}


def every_way(ways: list[str]) -> None:
    source_id = unknown()
    nested: Output[str] = Output.from_input("known").apply(lambda _: secret())
    env = [
        core.EnvVarArgs(name="SECRET", value=secret()),
        {"name": "BOTH", "value": Output.concat(source_id, ":", secret())},
        {"name": "NESTED", "value": nested},
    ]
    container = {"name": "app", "image": "app:2", "$append/args": ["--verbose"], "env": env}
    for name in ways:
        attach(name, overlay({"kind": "Deployment", "name": name}, in_pod(container)))

    for place in ("transforms", "transformations"):
        # Merge keys that are unknown or secret, which the merge must wait for.
        for key, container_name in {"unknown": source_id.apply(lambda _: "app"), "secret": secret("app")}.items():
            callback = overlay({"kind": "Deployment"}, in_pod({**container, "name": container_name}))
            deployment(f"{place}-{key}-key", options(place, callback))
        callback = overlay({"kind": "Secret"}, {"string_data": {"added": secret()}})
        own = {"own": os.environ["SECRET"]}
        core.Secret(place, metadata={"name": place}, string_data=own, opts=options(place, callback))
    overlay({"kind": "Job", "optional": True}, {})


def unmatched(ways: list[str]) -> None:
    for name in ways:
        attach(name, overlay({"kind": "Deployment", "name": name}, {}))
    attach("transforms-resource", overlay({"kind": "Deployment", "name": "wbe"}, {}))


def misspelt() -> None:
    attach("transforms-chart-v4", overlay({"kind": "Deployment"}, {"spec": {"replcas": 2}}))
    # A program that has failed is not also blamed for what it had no time to match.
    overlay({"kind": "Job"}, {})
