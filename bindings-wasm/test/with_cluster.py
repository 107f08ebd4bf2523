"""Runs a command with one more argument: the kubeconfig of a throwaway kube-apiserver."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "conformance"))

from cluster import Cluster

with Cluster() as cluster:
    sys.exit(subprocess.call([*sys.argv[1:], cluster.kubeconfig]))
