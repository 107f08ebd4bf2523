"""Real Go clients against `kubepatch serve`. `make conformance-go-clients` runs them.

With --real they run against kube-apiserver, which checks the expectations themselves.
"""

import json
import os
import subprocess
from pathlib import Path

import pytest

from harness.cluster import Cluster, serving

ROOT = Path(__file__).parents[3]
CHART = Path(__file__).parents[1] / "chart"
WORKLOADS = Path(__file__).parents[1] / "workloads"


def pytest_addoption(parser):
    parser.addoption("--real", action="store_true", help="use kube-apiserver in place of `kubepatch serve`")


@pytest.fixture(scope="session")
def real_kubeconfig():
    with Cluster() as cluster:
        yield cluster.kubeconfig


@pytest.fixture(scope="session")
def kubeconfig(request):
    if request.config.getoption("--real"):
        yield request.getfixturevalue("real_kubeconfig")
    else:
        with serving(ROOT / "target/debug/kubepatch") as path:
            yield path


class Client:
    """A program that reaches only the given server, and keeps its caches beside the kubeconfig."""

    def __init__(self, program, kubeconfig, *flags):
        self.command = [program, *flags]
        self.environment = {"PATH": os.environ["PATH"], "HOME": kubeconfig.parent, "KUBECONFIG": kubeconfig}

    def start(self, *args):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen([*self.command, *args], env=self.environment, text=True, **pipes)

    def run(self, *args, stdin=""):
        text = stdin if isinstance(stdin, str) else json.dumps(stdin)
        command = [*self.command, *args]
        return subprocess.run(command, env=self.environment, input=text, text=True, capture_output=True, timeout=120)

    def __call__(self, *args, stdin=""):
        """The output of a run that succeeds with no warning."""
        result = self.run(*args, stdin=stdin)
        assert (result.returncode, result.stderr) == (0, ""), result.stdout
        return result.stdout

    def refusal(self, *args, stdin=""):
        result = self.run(*args, stdin=stdin)
        assert result.returncode != 0, result.stdout
        return result.stderr

    def get(self, *args):
        return json.loads(self("get", *args, "-o", "json"))


def kubectl_for(kubeconfig, namespace):
    kubectl = Client(Path(os.environ["KUBE_BIN"]) / "kubectl", kubeconfig, "--namespace", namespace)
    kubectl("create", "namespace", namespace)
    return kubectl


@pytest.fixture
def namespace(request):
    return "".join(letter if letter.isalnum() else "-" for letter in request.node.name.lower())[:63].strip("-")


@pytest.fixture
def kubectl(kubeconfig, namespace):
    return kubectl_for(kubeconfig, namespace)
