"""Runs random histories against a real kube-apiserver and writes each step as a case."""

import gzip
import json
import random
from collections import Counter
from pathlib import Path

from harness.cluster import Cluster

from .history import History
from .kinds import ALLOCATORS, builtin_kinds, install_custom_kinds
from .surroundings import furnish
from .values import HINTS, Values
from .versions import AUTOSCALER, MixedHistory, install_versioned_kinds

FLAGS = ("--enable-priority-and-fairness=false", "--watch-cache=false")


def record(path: Path, *, seed: int, applies: int, only: list[str], flags: list[str]) -> None:
    """Goes round all kinds, or those in `only`, until the server has answered `applies` applies."""
    rng = random.Random(seed)
    counts: Counter[str] = Counter()
    declared: set[tuple[str, str]] = set()
    values = Values(rng)
    path.parent.mkdir(parents=True, exist_ok=True)
    with Cluster(*FLAGS, *flags) as cluster, gzip.open(path, "wt", compresslevel=1) as out:
        world = furnish(cluster)
        definitions = cluster.request("GET", "/openapi/v2")[1]["definitions"]
        kinds = builtin_kinds(cluster, definitions) + install_custom_kinds(cluster, definitions, rng)
        autoscalers = [kind for kind in reversed(kinds) if kind.name == AUTOSCALER]
        versions = {all_[0].name: all_ for all_ in (autoscalers, *install_versioned_kinds(cluster, definitions, rng))}
        kinds += [stored for stored, _ in versions.values() if stored.crd]
        kinds = [kind for kind in kinds if kind.name not in ALLOCATORS and (not only or kind.name in only)]
        for kind in kinds:
            if kind.crd is None:
                kind.shape.declared_fields(declared)
        rota = [kind for kind in kinds for _ in range(HINTS["turns"].get(kind.name, 1))]
        rng.shuffle(rota)
        while counts["server_side_apply"] < applies:
            kind = rota[counts["histories"] % len(rota)]
            counts["histories"] += 1
            history = History(cluster, values, kind, counts["histories"])
            if kind.name in versions and values.chance(0.8):
                history = MixedHistory(cluster, values, versions[kind.name], counts["histories"])
            for step, case in enumerate(history.run(rng.randint(4, 16))):
                name = f"{kind.name}/{counts['histories']}/{step}"
                out.write(json.dumps({"name": name, **case, "world": world}, separators=(",", ":")) + "\n")
                counts.update((case["op"], "writes"))
                if "expect" in case:
                    values.reached.update(kind.shape.written_fields(case.get("manifest") or case["expect"]))
    reached = values.reached & declared
    print(f"seed {seed}: {counts['writes']} writes in {counts['histories']} histories, recorded in {path}")
    print(f"successful writes reached {len(reached)} of {len(declared)} fields of the built-in kinds")
    unreached = (f"{name}.{field}\n" for name, field in sorted(declared - reached))
    path.with_suffix(".unreached").write_text("".join(unreached))
