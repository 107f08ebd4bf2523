"""Valid objects to make mistakes in: the files of this folder, and the real releases."""

import random
from pathlib import Path
from typing import Any

import kubepatch
from harness.manifests import PROJECTS

Object = dict[str, Any]

FOLDER = Path(__file__).parent
# In a seed, this stands for a random pod spec, and members beside it are laid over that.
ANY_POD = "$pod"


def _load(path: Path) -> list[Any]:
    return list(kubepatch.load_yaml(path.read_text()))


def written() -> list[Object]:
    return _load(FOLDER / "workloads.yaml") + _load(FOLDER / "others.yaml")


def released() -> list[Object]:
    return [manifest for project in PROJECTS for manifest in _load(project / "new.yaml")]


def custom() -> list[Object]:
    """Each has a `kind`, the `schema` of its spec and perhaps of its `status`, and valid `objects`."""
    return _load(FOLDER / "custom.yaml")


class Pods:
    """Pod specs made of a few of the parts in pods.yaml. One pod with all of them would be slow to write."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.base, *self.parts = _load(FOLDER / "pods.yaml")
        self.unused: list[Object] = []

    def filled(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        filled = {key: self.filled(member) for key, member in value.items() if key != ANY_POD}
        return self._spec() | filled if ANY_POD in value else filled

    def _spec(self) -> Object:
        self.unused = self.unused or self.rng.sample(self.parts, len(self.parts))
        pod: Object = {"apiVersion": "v1", "kind": "Pod", "spec": self.base}
        for part in self.unused[-2:]:
            pod = kubepatch.patch(pod, {"spec": part})
        del self.unused[-2:]
        return dict(pod["spec"])
