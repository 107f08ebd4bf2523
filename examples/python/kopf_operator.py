"""A kopf operator that keeps a ConfigMap for each Widget, and writes only when a server would store something.

Run it with `kopf run --all-namespaces kopf_operator.py`.
"""

from typing import Any

import kopf
from kubernetes import client, config, dynamic

import kubepatch

MANAGER = "widget-operator"


@kopf.on.login()
def login(**arguments: Any) -> kopf.ConnectionInfo | None:
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.create("widgets")
@kopf.on.update("widgets")
def keep_config_map(name: str | None, namespace: str | None, spec: Any, logger: Any, **_: Any) -> None:
    api: client.ApiClient = config.new_client_from_config()
    config_maps = dynamic.DynamicClient(api).resources.get(api_version="v1", kind="ConfigMap")
    wanted = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"size": str(spec["size"])}}
    kopf.append_owner_reference(wanted)
    try:
        live = config_maps.get(name=name, namespace=namespace)
    except dynamic.exceptions.NotFoundError:
        live = None
    if kubepatch.preview(live, wanted, field_manager=MANAGER, force=True).needs_write:
        config_maps.server_side_apply(wanted, namespace=namespace, field_manager=MANAGER, force_conflicts=True)
    else:
        logger.info("The ConfigMap is up to date")
