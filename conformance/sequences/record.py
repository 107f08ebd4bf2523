"""Runs the episodes against a real server, and writes each as a line of JSON."""

import gzip
import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Lock

from .episode import Episode
from .hooks import WithHooks, serving_hooks
from .kinds import discovered
from .servers import RealCluster
from .topics import access, actions, definitions, discovery, malformed, namespaces, objects, owners, services, webhooks
from .wire import Server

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
    "webhooks": (webhooks.run, 0.2),
}
# It runs alone, after the others. A webhook would be asked about their namespaces too.
LAST = "webhooks"


def record(path: Path, *, seed: int, requests: int, only: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = Lock()
    with RealCluster() as cluster, serving_hooks() as hooks, gzip.open(path, "wt", compresslevel=1) as out:

        def keep(episode: Episode) -> int:
            with lock:
                print(json.dumps(episode.recording(), separators=(",", ":")), file=out, flush=True)
            return sum("request" in step for step in episode.steps)

        first = Episode(cluster.client(), {}, "discovery", seed)
        discovery.run(first)
        total = keep(first)
        cluster.start_controllers()
        kinds = discovered(first.server)

        def run_topic(topic: str, client: Server) -> int:
            run, share = TOPICS[topic]
            made = number = 0
            while made < share * requests:
                episode = Episode(client, kinds, f"{topic}-{number}", seed)
                run(episode, number)
                made, number = made + keep(episode), number + 1
            return made

        chosen = only or list(TOPICS)
        with ThreadPoolExecutor(len(TOPICS)) as pool:
            total += sum(pool.map(lambda it: run_topic(it, cluster.client()), [it for it in chosen if it != LAST]))
        if LAST in chosen:
            total += run_topic(LAST, WithHooks(cluster.client(), hooks))
    print(f"seed {seed}: {total} requests, recorded in {path}")
