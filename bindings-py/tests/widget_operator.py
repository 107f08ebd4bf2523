"""A kopf operator that keeps a ConfigMap for each Widget."""

import os

import kopf
from kubernetes import client, config


@kopf.on.login()
def login(**arguments):
    return kopf.login_with_kubeconfig(**arguments)


@kopf.on.create("widgets")
@kopf.on.update("widgets")
def keep_config_map(name, namespace, spec, reason, **_):
    core = client.CoreV1Api(config.new_client_from_config(os.environ["KUBECONFIG"]))
    config_map = {"metadata": {"name": name}, "data": {"size": str(spec["size"])}}
    kopf.adopt(config_map)
    if reason == "create":
        core.create_namespaced_config_map(namespace, config_map)
    else:
        core.patch_namespaced_config_map(name, namespace, config_map)


@kopf.on.delete("widgets")
def say_goodbye(name, logger, **_):
    logger.info(f"Goodbye, {name}")
