"""Prints, as one JSON list, the OpenAPI v3 documents of a kube-apiserver with every API enabled."""

import json
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "conformance"))

from harness.cluster import Cluster


def fetch(cluster: Cluster, path: str) -> Any:
    status, body = cluster.request("GET", path)
    if status != 200:
        sys.exit(f"GET {path} answered {status}: {body}")
    # The index of documents is JSON, but is served as plain text.
    return json.loads(body) if isinstance(body, str) else body


def main() -> None:
    flags = ("--runtime-config=api/all=true", "--feature-gates=AllAlpha=true,AllBeta=true")
    with Cluster(*flags) as cluster:
        index = fetch(cluster, "/openapi/v3")["paths"]
        json.dump([fetch(cluster, item["serverRelativeURL"]) for item in index.values()], sys.stdout)


if __name__ == "__main__":
    main()
