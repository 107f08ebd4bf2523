"""Records a real server's verdicts on generated definitions and policies, as cases for the Rust tests.

    KUBE_BIN=... python -m rules FILE [--refused N] [--seed N]

Every write is a dry run. A rule's estimated cost is multiplied by how often its place can occur, so the
judge moves that bound to the last value that the server accepts, and records both sides of it. An accepted
rule is also evaluated, on random defaults.
"""

import argparse
import http.client
import json
import random
import re
from pathlib import Path
from typing import Any, TextIO

from harness.cluster import Cluster

from . import constraints, definitions, policies

Json = dict[str, Any]

RULE_LIMIT = 10_000_000
FACTOR = re.compile(r"estimated rule cost exceeds budget by factor of (?:([\d.]+)x|more than)")


class Recorder:
    def __init__(self, cluster: Cluster, output: TextIO) -> None:
        self.cluster = cluster
        self.output = output
        self.minor = int(cluster.request("GET", "/version")[1]["minor"].rstrip("+"))
        self.count = 0
        self.refused = 0
        self.panics = 0

    def create(self, path: str, manifest: Json) -> str:
        """Gives the message of a refusal, or nothing."""
        try:
            code, answer = self.cluster.request("POST", path + "?dryRun=All", manifest)
        except http.client.RemoteDisconnected:
            # The server's checker panics on an optional element of type dyn.
            self.panics += 1
            return "panic"
        if code not in (201, 422):
            raise RuntimeError(f"{code} {answer} for {json.dumps(manifest)}")
        self.count += 1
        self.refused += code == 422
        case = {"name": str(self.count), "version": f"1.{self.minor}", "op": "server_create", "object": manifest}
        print(json.dumps({**case, **({"error": answer} if code == 422 else {"expect": True})}), file=self.output)
        return str(answer["message"]) if code == 422 else ""

    def excess(self, schema: Json, times: int) -> float | None:
        """How many times the limit the rule costs. The server does not tell one below 1 or above 100."""
        found = FACTOR.search(self.create(definitions.PATH, definitions.repeated(schema, times)))
        return float(found[1] or "inf") if found else None

    def find_limit(self, schema: Json) -> None:
        times = 10 * RULE_LIMIT // 64
        while (factor := self.excess(schema, times)) and factor >= 1.5 and times > 1:
            times = max(1, int(times / min(factor / 1.2, 80)))
        if factor and factor < 1.5:
            last_accepted = RULE_LIMIT // round(factor * RULE_LIMIT / times)
            for bound in {max(1, last_accepted), last_accepted + 1} - {times}:
                self.excess(schema, bound)

    def one_round(self, rng: random.Random) -> None:
        if rng.random() < 0.2:
            self.create(definitions.PATH, definitions.definition(constraints.schema(rng)))
            return
        if rng.random() < 0.3:
            manifest = policies.manifest(rng, has_mutating_policies=self.minor >= 36)
            self.create(policies.path(manifest), manifest)
            return
        schema = definitions.subject(rng)
        is_refused = self.create(definitions.PATH, definitions.repeated(schema, rng.choice([1, 1, 1, 50, None])))
        if is_refused:
            return
        if rng.random() < 0.25:
            self.find_limit(schema)
        for _ in range(2):
            self.create(definitions.PATH, definitions.with_default(rng, schema))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--refused", type=int, default=150, help="stop after so many refusals")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    with Cluster() as cluster, arguments.file.open("w") as output:
        recorder = Recorder(cluster, output)
        while recorder.refused < arguments.refused:
            recorder.one_round(rng)
    print(f"1.{recorder.minor}: {recorder.count} writes, {recorder.refused} refused, {recorder.panics} panics")


if __name__ == "__main__":
    main()
