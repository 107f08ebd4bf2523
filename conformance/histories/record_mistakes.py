"""Runs trials of single mistakes against a real kube-apiserver and writes each verdict as a case."""

import gzip
import json
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.cluster import Cluster
from harness.manifests import PROJECTS, SKIPPED

from . import custom, seeds
from .history import Case
from .kinds import ALLOCATORS, Kind, RefusedDefinition, builtin_kinds, install_with_lax_version
from .mistakes import Mistakes
from .record import FLAGS
from .seeds import Object
from .surroundings import furnish
from .trial import RefusedSeed, Trial
from .values import HINTS, Values

RANDOM_CUSTOM_KINDS = 2
# The seeds are valid in this minor version. Another one may lack their fields or CEL functions.
SEEDS_RELEASE = "34"
# One write in this many is to an object of the releases.
RELEASES_SHARE = 10
# A kind with no seed gets a random object.
Subject = tuple[Kind, Object | None]


def _definition(seed: Object) -> Object:
    return custom.declare(seed["kind"], seed["schema"], seed.get("subresources", {}))


def _custom_subjects(cluster: Cluster, definitions: dict[str, Any], rng: random.Random) -> list[Subject]:
    subjects: list[Subject] = []
    for seed in seeds.custom():
        try:
            kind = install_with_lax_version(cluster, definitions, _definition(seed))
        except RefusedDefinition as refusal:
            if "undeclared reference" not in str(refusal):
                raise
            print(f"{seed['kind']} is left out: its rules use CEL functions that this release lacks")
            continue
        subjects += [(kind, body) for body in seed["objects"]] * 2
    for index in range(RANDOM_CUSTOM_KINDS):
        subjects.append((install_with_lax_version(cluster, definitions, custom.definition(rng, index + 1)), None))
    return subjects


def _trials(cluster: Cluster, subjects: list[Subject], seed: str, writes: int, first: int) -> Iterator[Case]:
    """Goes round the subjects until the server has answered `writes` writes."""
    order, rng = random.Random(seed), random.Random()
    mistakes, pods = Mistakes(Values(rng)), seeds.Pods(order)
    rota: list[Subject] = []
    number = first
    while subjects and writes > 0:
        rota = rota or order.sample(subjects, len(subjects))
        kind, body = rota.pop()
        number += 1
        # The server's clock and allocations steer a trial a little. This keeps that from the next one.
        rng.seed(f"{seed}/{number}")
        filled = pods.filled(body)
        try:
            for step, case in enumerate(Trial(cluster, mistakes, kind, number).run_from(filled)):
                writes -= 1
                yield {"name": f"{kind.name}/{number}/{step}", **case}
        except RefusedSeed as refusal:
            # Two parts of a pod may exclude each other, such as a Linux `os` and `windowsOptions`.
            if filled == body and cluster.request("GET", "/version")[1]["minor"] == SEEDS_RELEASE:
                raise
            print(f"{kind.name}/{number} is left out: {str(refusal)[:200]!r}")


def record_mistakes(path: Path, *, seed: int, writes: int, only: list[str]) -> None:
    """Records about `writes` writes to all kinds, or to those in `only`."""
    if not PROJECTS:
        print(SKIPPED)
    path.parent.mkdir(parents=True, exist_ok=True)
    counts: Counter[bool] = Counter()
    with Cluster(*FLAGS) as cluster, gzip.open(path, "wt", compresslevel=1) as out:
        world = furnish(cluster)
        definitions = cluster.request("GET", "/openapi/v2")[1]["definitions"]
        builtin = {(kind.api_version, kind.name): kind for kind in builtin_kinds(cluster, definitions)}

        def served(bodies: list[Object]) -> list[Subject]:
            found = [(builtin.get((body["apiVersion"], body["kind"])), body) for body in bodies]
            return [(kind, body) for kind, body in found if kind]

        own: list[Subject] = [(kind, None) for kind in builtin.values() if kind.name not in ALLOCATORS]
        own += [(kind, None) for kind, _ in own for _ in range(HINTS["turns"].get(kind.name, 1) // 2)]
        own += _custom_subjects(cluster, definitions, random.Random(seed))
        own += served([*seeds.written(), *map(_definition, seeds.custom())])
        # The releases come last, so that the rest is the same without them.
        for_releases = writes // RELEASES_SHARE
        passes = ((own, writes - for_releases, 0), (served(seeds.released()), for_releases, writes))
        for subjects, count, first in passes:
            chosen = [(kind, body) for kind, body in subjects if not only or kind.name in only]
            for case in _trials(cluster, chosen, str(seed), count, first):
                out.write(json.dumps({**case, "world": world}, separators=(",", ":")) + "\n")
                counts["error" in case] += 1
    print(f"seed {seed}: {counts.total()} writes, of which the server refused {counts[True]}, recorded in {path}")
