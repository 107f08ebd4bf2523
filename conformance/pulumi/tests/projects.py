"""A Pulumi project in a folder of its own, which knows only one server and keeps its state in files."""

import base64
import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[3]
TOOLS = (ROOT / ".tools/pulumi").resolve()
COMMAND = ROOT / "target/debug/kubepatch"
SECRET = "correct-horse-battery-staple"
# The code with which the inline programs' hosts end once they have caught a failure.
CAUGHT = 3


def spellings(text: str) -> list[bytes]:
    """The text, and its base64 at each of the three offsets that it may have in a longer value."""
    return [text.encode(), *(base64.b64encode(text[skip:].encode())[:-4] for skip in range(3))]


def install_packages(folder: Path, sdk: str) -> None:
    """kubepatch is copied, as npm would do it, so that it finds this SDK and not the repository's."""
    package = folder / "node_modules/kubepatch"
    shutil.copytree(ROOT / "bindings-wasm/dist", package / "bindings-wasm/dist")
    shutil.copy(ROOT / "package.json", package)
    for scope in ("@pulumi", "@types"):
        (folder / "node_modules" / scope).symlink_to(TOOLS / sdk / "node_modules" / scope)


@dataclass
class Run:
    ok: bool
    output: str


@dataclass
class Project:
    folder: Path
    programs: Path
    language: str
    mode: str
    sdk: str
    kubeconfig: Path

    def __post_init__(self) -> None:
        shutil.copytree(self.programs, self.folder)
        if self.language == "typescript":
            install_packages(self.folder, self.sdk)
        runtime = "nodejs" if self.language == "typescript" else "python"
        (self.folder / "Pulumi.yaml").write_text(f"name: test\nruntime: {runtime}\n")
        (self.folder / "state").mkdir()
        created = self._execute(["pulumi", "stack", "init", "test"])
        assert created.returncode == 0, created.stdout

    def preview(self, program: str, **settings: Any) -> Run:
        return self._run(["preview", f"--save-plan={self.folder}/state/plan.json"], {"name": program, **settings})

    def up(self, program: str, **settings: Any) -> Run:
        return self._run(["up", "--yes", "--skip-preview"], {"name": program, **settings})

    def planned_inputs(self) -> dict[str, Any]:
        """The inputs of each resource that the last preview would create, by URN."""
        plans = json.loads((self.folder / "state/plan.json").read_text())["resourcePlans"]
        return {urn: plan["goal"].get("inputDiff", {}).get("adds", {}) for urn, plan in plans.items()}

    def files_with(self, text: str) -> list[str]:
        """Among the checkpoints, their backups and history, and the plan."""
        files = [path for path in (self.folder / "state").rglob("*") if path.is_file()]
        return [path.name for path in files if any(it in path.read_bytes() for it in spellings(text))]

    def _run(self, words: list[str], program: dict[str, Any]) -> Run:
        if self.mode == "plain":
            command = ["pulumi", *words, "--stack=test", "--non-interactive"]
        else:
            host = ["node", "inline.js"] if self.language == "typescript" else ["python", "inline.py"]
            command = [*host, words[0]]
        result = self._execute(command, PROGRAM=json.dumps(program))
        assert self.mode == "plain" or result.returncode in (0, CAUGHT), result.stdout
        assert self.files_with(SECRET) == []
        assert SECRET not in result.stdout
        return Run(result.returncode == 0, result.stdout)

    def _execute(self, command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
        path = [TOOLS / "bin", TOOLS / self.sdk / "bin", Path(sys.executable).parent, os.environ["PATH"]]
        # Nothing else is inherited, so no account, cluster or proxy of the developer's is in reach.
        environment = {
            "PATH": os.pathsep.join(map(str, path)),
            "HOME": str(self.folder),
            "KUBECONFIG": str(self.kubeconfig),
            "PYTHONPATH": str(TOOLS / self.sdk / "python"),
            "PULUMI_BACKEND_URL": f"file://{self.folder}/state",
            "PULUMI_CONFIG_PASSPHRASE": "test",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PLAN": f"{self.folder}/state/plan.json",
            "SECRET": SECRET,
            **variables,
        }
        return subprocess.run(
            command,
            cwd=self.folder,
            env=environment,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=900,
        )


def kubectl(kubeconfig: Path, *words: str, stdin: str | None = None) -> Any:
    program = Path(os.environ["KUBE_BIN"], "kubectl")
    command = [program, f"--kubeconfig={kubeconfig}", f"--cache-dir={kubeconfig.parent}/cache", "-ojson", *words]
    return json.loads(subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True, check=True).stdout)
