"""Records the written-out histories of stories.yaml, for the rules that chance seldom reaches."""

import json
import random
from pathlib import Path
from typing import Any

import kubepatch
from harness.cluster import Cluster

from . import custom
from .history import Case, History
from .kinds import builtin_kinds, install
from .record import FLAGS
from .values import Values

# The tests of every language replay the recording without these.
PLUGINS_OFF = json.loads((Path(__file__).parents[1] / "cases/plugins-off.json").read_text())


def _request(history: History, step: dict[str, Any]) -> Case:
    ((verb, body),) = step.items()
    requests: dict[str, Case] = {
        "apply": {"op": "server_side_apply", "manifest": history.identified(body), "force": True},
        "put": {"op": "update", "object": history.identified(body)},
        "patch": {"op": "server_patch", "type": "merge", "patch": body},
        "status": {"op": "server_patch", "type": "merge", "patch": {"status": body}, "subresource": "status"},
    }
    return {**requests[verb], "field_manager": verb}


def record_stories(path: Path) -> None:
    stories: list[Any] = kubepatch.load_yaml(Path(__file__).with_name("stories.yaml").read_text())
    with Cluster(*FLAGS, f"--disable-admission-plugins={','.join(PLUGINS_OFF)}") as cluster, path.open("w") as out:
        definitions = cluster.request("GET", "/openapi/v2")[1]["definitions"]
        # Of a kind with several versions, the last is the newest.
        kinds = {kind.name: kind for kind in builtin_kinds(cluster, definitions)}
        for number, story in enumerate(stories):
            if "spec" in story:
                root = {"type": "object", "properties": {"spec": story["spec"]}}
                kinds[story["kind"]] = install(cluster, definitions, custom.declare(story["kind"], root, {}))
            history = History(cluster, Values(random.Random(0)), kinds[story["kind"]], number)
            for index, step in enumerate(story["steps"]):
                if step == "age":
                    history.age_entries()
                    continue
                case = {"name": f"{story['kind']}/{story['name']}/{index}", **history.send(_request(history, step))}
                if "error" in case:
                    raise RuntimeError(f"{case['name']}: {case['error']['message']}")
                out.write(json.dumps(case, separators=(",", ":")) + "\n")
