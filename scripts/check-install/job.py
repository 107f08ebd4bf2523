"""Prints the patch between two manifests, after checking that it applies and that a cluster takes them."""

import json
import sys
from pathlib import Path

import kubepatch

[old], [new] = (kubepatch.load_yaml(Path(name).read_text()) for name in sys.argv[1:])
patch = kubepatch.diff(old, new)
assert kubepatch.patch(old, patch) == new
with kubepatch.testing.Cluster() as cluster:
    cluster.seed(old, new)
print(json.dumps(patch))
