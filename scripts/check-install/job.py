"""Prints the patch between two manifests, after checking that it applies."""

import json
import sys
from pathlib import Path

import kubepatch

[old], [new] = (kubepatch.load_yaml(Path(name).read_text()) for name in sys.argv[1:])
patch = kubepatch.diff(old, new)
assert kubepatch.patch(old, patch) == new
print(json.dumps(patch))
