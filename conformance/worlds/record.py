"""Builds worlds on a real server, and records its dry runs of random writes in each."""

import gzip
import json
from pathlib import Path

from harness.cluster import Cluster

from .dice import Dice
from .plugins import PluginRecorder
from .pod_security import PodSecurityRecorder
from .policies import PolicyRecorder
from .recorder import Recorder

# Policies come last, as theirs would also see the writes of another topic.
TOPICS: dict[str, type[Recorder]] = {
    "plugins": PluginRecorder,
    "pod-security": PodSecurityRecorder,
    "policies": PolicyRecorder,
}


def record(path: Path, *, seed: int, writes: int, only: list[str]) -> None:
    """Records at least `writes` writes of each topic."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with Cluster() as cluster, gzip.open(path, "wt", compresslevel=1) as out:
        version = "{major}.{minor}".format(**cluster.request("GET", "/version")[1])
        for topic in (it for it in TOPICS if it in only or not only):
            recorder = TOPICS[topic]
            worlds = -(-writes // (recorder.NAMESPACES * recorder.WRITES_IN_NAMESPACE))
            for number in range(worlds):
                for case in recorder(cluster, Dice(f"{seed}/{number}")).world(number):
                    out.write(json.dumps({**case, "version": version}, separators=(",", ":")) + "\n")
            print(f"seed {seed}: {worlds} worlds of {topic} on Kubernetes {version}, recorded in {path}")
