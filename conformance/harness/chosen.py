"""What only a cluster chooses. The judges of every language read the same file.

`identity` and `clock` are in metadata, `allocated` in a Service's spec and ports, and `requester` in the spec of a
CertificateSigningRequest.
"""

import json
from pathlib import Path

CHOSEN: dict[str, list[str]] = json.loads((Path(__file__).parents[1] / "cases/chosen-by-cluster.json").read_text())
