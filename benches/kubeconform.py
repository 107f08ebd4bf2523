"""Times `validate` and `kubepatch check` beside `kubeconform -n 1`, in CPU time, on the real releases.

    make bench-kubeconform

kubeconform gets local schemas, made from a loopback server's OpenAPI in the way of its own strict ones.
"""

import itertools
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).absolute().parent.parent
sys.path.insert(0, str(ROOT / "conformance"))

from harness.cluster import Cluster  # noqa: E402
from harness.manifests import PROJECTS, SKIPPED, Object  # noqa: E402

OUT = ROOT / "target/bench/kubeconform"
OBJECTS = 5000
ROUNDS = 5
# A process starts with its parent's peak memory, so a small parent does the measuring.
METER = """import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, time.perf_counter() - start)
sys.exit(status != 0)"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float = 0
    wall_seconds: float = 0


def measured(*command: str | Path) -> Cost:
    """Every workload is valid, so a program that says otherwise has not done the job."""
    seconds, peak, wall = subprocess.check_output([sys.executable, "-S", "-c", METER, *command]).split()[-3:]
    return Cost(float(seconds), int(peak) / (1e6 if sys.platform == "darwin" else 1e3), float(wall))


def standalone(schema: Object, definitions: Object) -> Object:
    name = schema.get("$ref", "").rpartition("/")[2]
    if name.endswith((".Quantity", ".IntOrString")):
        return {"oneOf": [{"type": ["string", "null"]}, {"type": ["number", "null"]}]}
    schema = definitions[name] if name else schema
    result = {key: schema[key] for key in ("required", "format") if key in schema}
    if "type" in schema:
        result["type"] = [schema["type"], "null"]
    if "properties" in schema:
        result["properties"] = {key: standalone(value, definitions) for key, value in schema["properties"].items()}
        result["additionalProperties"] = False
    result |= {key: standalone(schema[key], definitions) for key in ("items", "additionalProperties") if key in schema}
    return result


def write_schemas(objects: list[Object]) -> None:
    with Cluster() as cluster:
        definitions = cluster.request("GET", "/openapi/v2")[1]["definitions"]
    wanted = {(manifest["apiVersion"], manifest["kind"]) for manifest in objects}
    for definition in definitions.values():
        for kind in definition.get("x-kubernetes-group-version-kind", []):
            if (f"{kind['group']}/{kind['version']}".lstrip("/"), kind["kind"]) in wanted:
                (OUT / f"{kind['kind'].lower()}.json").write_text(json.dumps(standalone(definition, definitions)))


def bundle(name: str, documents: list[str]) -> Path:
    (OUT / name).write_text("\n---\n".join(documents))
    return OUT / name


def median_round(theirs: Callable[[], Cost], ours: Callable[[], Cost]) -> tuple[Cost, Cost]:
    """The two take turns, so that a machine's changing speed touches both alike."""
    rounds = [(theirs(), ours()) for _ in range(ROUNDS)]
    return sorted(rounds, key=lambda costs: costs[0].seconds / costs[1].seconds)[ROUNDS // 2]


def main(built: Path, program: str) -> None:
    def kubeconform(file: Path, workers: int = 1) -> Cost:
        return measured(program, "-n", str(workers), "-schema-location", f"{OUT}/{{{{.ResourceKind}}}}.json", file)

    OUT.mkdir(parents=True, exist_ok=True)
    texts = [text for project in PROJECTS for text in (project / "new.yaml").read_text().split("\n---\n")]
    texts = [text for text in texts if re.search("^kind:", text, re.MULTILINE)]
    numbered = zip(range(OBJECTS), itertools.cycle(texts))
    renamed = [re.sub(r"(?m)^  name: .*", rf"\g<0>-{number}", text, count=1) for number, text in numbered]
    large = bundle("large.yaml", renamed)

    # The command reads YAML as kubectl does, and an empty merge patch leaves each object as it is.
    as_json: list[str | Path] = [built / "kubepatch", "patch", "-", bundle("empty.json", ["{}"]), "--type=merge"]
    objects: list[Any] = [json.loads(subprocess.check_output(as_json, input=text, text=True)) for text in texts]
    lines = [json.dumps(manifest, separators=(",", ":")) for manifest in objects]
    write_schemas(objects)
    copies = OBJECTS // len(lines)
    once, often = bundle("once.yaml", lines), bundle("often.yaml", lines * (copies + 1))

    def their_validate() -> Cost:
        return Cost((kubeconform(often).seconds - kubeconform(once).seconds) / (copies * len(lines)))

    def our_validate() -> Cost:
        return Cost(float(subprocess.check_output([built / "validate"], input="\n".join(lines), text=True)))

    print("\n| Task | kubeconform | kubepatch | Times faster |\n|---|--:|--:|--:|")
    theirs, ours = median_round(their_validate, our_validate)
    cells = " | ".join(f"{cost.seconds * 1e6:.1f} µs" for cost in (theirs, ours))
    print(f"| `validate`, one object from JSON | {cells} | {theirs.seconds / ours.seconds:.1f} |")
    theirs, ours = median_round(lambda: kubeconform(large), lambda: measured(built / "kubepatch", "check", large))
    cells = " | ".join(f"{cost.seconds * 1e3:.0f} ms, {cost.megabytes:.0f} MB" for cost in (theirs, ours))
    print(f"| `check`, {OBJECTS:,} objects in YAML | {cells} | {theirs.seconds / ours.seconds:.1f} |")

    def waited(cost: Cost) -> Cost:
        return Cost(cost.wall_seconds)

    theirs, ours = median_round(
        lambda: waited(kubeconform(large, os.cpu_count() or 1)),
        lambda: waited(measured(built / "kubepatch", "check", large)),
    )
    cells = " | ".join(f"{cost.seconds * 1e3:.0f} ms" for cost in (theirs, ours))
    print(f"| The same in wall time, on all cores | {cells} | {theirs.seconds / ours.seconds:.1f} |")


if __name__ == "__main__":
    if PROJECTS:
        main(Path(sys.argv[1]), sys.argv[2])
    else:
        print(SKIPPED)
