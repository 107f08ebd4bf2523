"""Runs a command beside a throwaway kube-apiserver, whose kubeconfig is in TEST_KUBECONFIG.

The variable is not KUBECONFIG, so that a test run by itself cannot reach a real cluster.
"""

import os
import subprocess
import sys

from harness.cluster import Cluster

if __name__ == "__main__":
    with Cluster() as cluster:
        environment = {**os.environ, "TEST_KUBECONFIG": str(cluster.kubeconfig)}
        sys.exit(subprocess.call(sys.argv[1:], env=environment))
