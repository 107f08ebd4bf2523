"""Runs trials of single mistakes against a real kube-apiserver and writes each verdict as a case."""

import gzip
import itertools
import json
import random
from pathlib import Path
from typing import Any

from cluster import Cluster
from manifests import PROJECTS, SKIPPED

from . import custom, seeds
from .kinds import ALLOCATORS, Kind, builtin_kinds, install_with_lax_version
from .mistakes import Mistakes
from .record import FLAGS
from .seeds import Object
from .trial import Trial
from .values import HINTS, Values

RANDOM_CUSTOM_KINDS = 2
# The releases repeat themselves, so a round takes only some of their objects.
RELEASED_PER_ROUND = 15
# A kind with no seed gets a random object.
Subject = tuple[Kind, Object | None]


def _custom_subjects(cluster: Cluster, definitions: dict[str, Any], rng: random.Random) -> list[Subject]:
    subjects: list[Subject] = []
    for seed in seeds.custom():
        crd = custom.declare(seed["kind"], seed["schema"], seed.get("subresources", {}))
        kind = install_with_lax_version(cluster, definitions, crd)
        subjects += [(kind, body) for body in seed["objects"]] * 2
        subjects.append((kind, crd))
    for index in range(RANDOM_CUSTOM_KINDS):
        subjects.append((install_with_lax_version(cluster, definitions, custom.definition(rng, index + 1)), None))
    return subjects


def record_mistakes(path: Path, *, seed: int, writes: int, only: list[str]) -> None:
    """Goes round all seeds and kinds, or the kinds in `only`, until the server has answered `writes` writes."""
    rng = random.Random(seed)
    mistakes, pods = Mistakes(Values(rng)), seeds.Pods(rng)
    if not PROJECTS:
        print(SKIPPED)
    path.parent.mkdir(parents=True, exist_ok=True)
    with Cluster(*FLAGS) as cluster, gzip.open(path, "wt", compresslevel=1) as out:
        definitions = cluster.request("GET", "/openapi/v2")[1]["definitions"]
        builtin = {(kind.api_version, kind.name): kind for kind in builtin_kinds(cluster, definitions)}
        subjects: list[Subject] = [(kind, None) for kind in builtin.values() if kind.name not in ALLOCATORS]
        subjects += [(kind, None) for kind, _ in subjects for _ in range(HINTS["turns"].get(kind.name, 1) // 2)]
        for kind, body in _custom_subjects(cluster, definitions, rng):
            subjects.append((builtin[body["apiVersion"], body["kind"]] if body and "kind" in body else kind, body))
        subjects += [(builtin[body["apiVersion"], body["kind"]], body) for body in seeds.written()]
        released: list[Subject] = [(builtin[body["apiVersion"], body["kind"]], body) for body in seeds.released()]
        rota: list[Subject] = []
        written = refused = 0
        for number in itertools.count(1):
            if written >= writes:
                break
            if not rota:
                rota = subjects + rng.sample(released, min(len(released), RELEASED_PER_ROUND))
                rota = [subject for subject in rota if not only or subject[0].name in only]
                rng.shuffle(rota)
            kind, body = rota.pop()
            for step, case in enumerate(Trial(cluster, mistakes, kind, number).run_from(pods.filled(body))):
                out.write(json.dumps({"name": f"{kind.name}/{number}/{step}", **case}, separators=(",", ":")) + "\n")
                written += 1
                refused += "error" in case
    print(f"seed {seed}: {written} writes, of which the server refused {refused}, recorded in {path}")
