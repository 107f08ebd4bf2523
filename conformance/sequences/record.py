"""Runs the episodes against a real server, and writes each as a line of JSON."""

import gzip
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

from .episode import Episode
from .kinds import discovered
from .servers import RealCluster
from .topics import access, actions, definitions, discovery, malformed, namespaces, objects, owners, services

# Each topic's share of the requests. The topics run side by side, as some mostly wait for a controller.
TOPICS: dict[str, tuple[Callable[[Episode, int], None], float]] = {
    "objects": (objects.run, 0.52),
    "owners": (owners.run, 0.16),
    "malformed": (malformed.run, 0.12),
    "definitions": (definitions.run, 0.08),
    "services": (services.run, 0.07),
    "namespaces": (namespaces.run, 0.05),
    "access": (access.run, 0.1),
    "actions": (actions.run, 0.05),
}


def record(path: Path, *, seed: int, requests: int, only: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = Lock()
    with RealCluster() as cluster, gzip.open(path, "wt", compresslevel=1) as out:

        def keep(episode: Episode) -> int:
            with lock:
                print(json.dumps(episode.recording(), separators=(",", ":")), file=out, flush=True)
            return sum("request" in step for step in episode.steps)

        first = Episode(cluster.client(), {}, "discovery", seed)
        discovery.run(first)
        total = keep(first)
        cluster.start_controllers()
        kinds = discovered(first.server)

        def run_topic(topic: str) -> int:
            (run, share), client = TOPICS[topic], cluster.client()
            made = number = 0
            while made < share * requests:
                episode = Episode(client, kinds, f"{topic}-{number}", seed)
                run(episode, number)
                made, number = made + keep(episode), number + 1
            return made

        with ThreadPoolExecutor(len(TOPICS)) as pool:
            total += sum(pool.map(run_topic, only or TOPICS))
    print(f"seed {seed}: {total} requests, recorded in {path}")
