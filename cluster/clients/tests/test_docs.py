import json
import os
import re
import subprocess
from pathlib import Path

from conftest import ROOT


def test_the_script_of_the_testing_page(tmp_path):
    [script] = re.findall(r"^```sh\n(.*?)^```", (ROOT / "docs/testing.md").read_text("utf-8"), re.S | re.M)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = os.pathsep.join(map(str, [ROOT / "target/debug", Path(os.environ["KUBE_BIN"]), os.environ["PATH"]]))
    environment = {"PATH": path, "HOME": tmp_path}
    output = subprocess.check_output(["sh", "-ec", script], cwd=tmp_path, env=environment, text=True, timeout=120)
    assert "deployment.apps/shop serverside-applied" in output
    assert 'deployment "shop" successfully rolled out' in output
    last = json.loads(output.splitlines()[-1])[-1]
    assert (last["verb"], last["name"], last["code"]) == ("delete", "shop", 403)
