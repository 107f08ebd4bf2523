import json
import os
from collections.abc import Callable

from kube_proxy import kube_proxy
from overlays import every_way, misspelt, unmatched

PROGRAMS: dict[str, Callable[..., None]] = {
    "everyWay": every_way,
    "unmatched": unmatched,
    "misspelt": misspelt,
    "kubeProxy": kube_proxy,
}


def program() -> None:
    """Runs the program that the test has named, with its settings."""
    settings = json.loads(os.environ["PROGRAM"])
    PROGRAMS[settings.pop("name")](**settings)
