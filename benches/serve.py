"""Measures `kubepatch serve` beside kube-apiserver with etcd: the start, memory, and applies over HTTPS.

    make bench-cluster

It reads /proc, so it needs Linux, as kube-apiserver does.
"""

import base64
import http.client
import json
import os
import re
import ssl
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).absolute().parent.parent
sys.path.insert(0, str(ROOT / "conformance"))

from harness.cluster import CONTENT_TYPES, Cluster  # noqa: E402

ROUNDS = 3
OBJECTS = 100
APPLIES = 2000
FIRST_REQUEST = "/api/v1/namespaces/default"
DEPLOYMENT = (ROOT / "benches/workloads/deployment/original.json").read_text()


class Server(NamedTuple):
    connection: http.client.HTTPSConnection
    token: str
    pids: list[int]
    start_seconds: float


class Figures(NamedTuple):
    start_ms: float
    ready_mb: float
    peak_mb: float
    applies_per_cpu_second: float


class TimedCluster(Cluster):
    """Timed from the launch of etcd, which leaves out the making of keys, to its first good answer."""

    launched = answered = 0.0

    def _spawn(self, name: str, *args: str) -> None:
        self.launched = self.launched or time.perf_counter()
        super()._spawn(name, *args)

    def _is_ready(self) -> bool:
        # The base class would ask only five times a second.
        while not self.answered and all(process.poll() is None for process in self.processes):
            try:
                if self.request("GET", FIRST_REQUEST)[0] == 200:
                    self.answered = time.perf_counter()
                    break
            except OSError:
                pass
            time.sleep(0.01)
        return super()._is_ready()


@contextmanager
def real() -> Iterator[Server]:
    cluster = TimedCluster()
    with cluster:
        pids = [process.pid for process in cluster.processes]
        yield Server(cluster._connection, "local", pids, cluster.answered - cluster.launched)


@contextmanager
def in_memory() -> Iterator[Server]:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "kubeconfig")
        launched = time.perf_counter()
        with subprocess.Popen([sys.argv[1], "serve", "--kubeconfig", path], stdout=subprocess.PIPE) as process:
            try:
                assert process.stdout and process.stdout.readline(), "kubepatch serve did not start"
                config = dict(re.findall(r"([\w-]+): (\S+)", path.read_text()))
                tls.load_verify_locations(cadata=base64.b64decode(config["certificate-authority-data"]).decode())
                address = config["server"].removeprefix("https://")
                with closing(http.client.HTTPSConnection(address, context=tls)) as connection:
                    server = Server(connection, config["token"], [process.pid], 0)
                    send(server, "GET", FIRST_REQUEST)
                    yield server._replace(start_seconds=time.perf_counter() - launched)
            finally:
                process.terminate()


def send(server: Server, method: str, path: str, body: str | None = None) -> bytes:
    headers = {"Authorization": f"Bearer {server.token}", "Content-Type": CONTENT_TYPES["apply"]}
    server.connection.request(method, path, body and body.encode(), headers)
    response = server.connection.getresponse()
    answer = response.read()
    assert response.status in (200, 201), answer
    return answer


def apply(server: Server, number: int) -> None:
    """Gives one of the Deployments a new image, so that each apply stores something."""
    name, generation = f"checkout-{number % OBJECTS}", number // OBJECTS + 1
    manifest = json.loads(DEPLOYMENT)
    manifest["metadata"] |= {"name": name, "namespace": "default"}
    manifest["spec"]["template"]["spec"]["containers"][0]["image"] = f"checkout:{generation}"
    path = f"/apis/apps/v1/namespaces/default/deployments/{name}?fieldManager=bench"
    stored = json.loads(send(server, "PATCH", path, json.dumps(manifest, separators=(",", ":"))))
    assert stored["metadata"]["generation"] == generation


def cpu_seconds(pids: list[int]) -> float:
    """User and system time, of all threads."""
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def megabytes(pids: list[int], field: str) -> float:
    statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in pids)
    return sum(int(kibibytes) for kibibytes in re.findall(rf"{field}:\s*(\d+)", statuses)) * 1024 / 1e6


def measure(start: Callable[[], AbstractContextManager[Server]]) -> Figures:
    with start() as server:
        ready = megabytes(server.pids, "VmRSS")
        for number in range(OBJECTS):
            apply(server, number)
        before = cpu_seconds(server.pids)
        for number in range(OBJECTS, OBJECTS + APPLIES):
            apply(server, number)
        rate = APPLIES / (cpu_seconds(server.pids) - before)
        return Figures(server.start_seconds * 1e3, ready, megabytes(server.pids, "VmHWM"), rate)


def main() -> None:
    # The two take turns, so that a machine's changing speed touches both alike.
    rounds = [(measure(real), measure(in_memory)) for _ in range(ROUNDS)]
    print("\n| Measure | kube-apiserver and etcd | `kubepatch serve` | Times better |\n|---|--:|--:|--:|")
    for title, field, unit in [
        ("From launch to the first answer", "start_ms", " ms"),
        ("Memory when ready", "ready_mb", " MB"),
        (f"Peak memory, over {APPLIES:,} applies", "peak_mb", " MB"),
        ("Applies for each CPU second", "applies_per_cpu_second", ""),
    ]:
        theirs, ours = (statistics.median(getattr(pair[side], field) for pair in rounds) for side in (0, 1))
        cells = " | ".join(f"{value:,.{int(value < 100)}f}{unit}" for value in (theirs, ours))
        print(f"| {title} | {cells} | {theirs / ours if unit else ours / theirs:.1f} |")


if __name__ == "__main__":
    main()
