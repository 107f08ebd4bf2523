import shutil
import subprocess

import pytest
from projects import COMMAND, ROOT, Project, install_packages

from harness.cluster import serving

PROGRAMS = ROOT / "conformance/pulumi"


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    """The TypeScript programs, checked against the published types and compiled once."""
    folder = tmp_path_factory.mktemp("typescript")
    shutil.copytree(PROGRAMS / "typescript", folder, dirs_exist_ok=True)
    install_packages(folder, "oldest")
    subprocess.run([ROOT / "node_modules/.bin/tsc", "--outDir", "compiled"], cwd=folder, check=True)
    return folder / "compiled"


@pytest.fixture(params=["typescript", "python"])
def new_project(request, tmp_path):
    language = request.param
    programs = request.getfixturevalue("compiled") if language == "typescript" else PROGRAMS / "python"

    def new(kubeconfig, mode, sdk):
        return Project(tmp_path / "project", programs, language, mode, sdk, kubeconfig)

    return new


@pytest.fixture
def in_memory():
    with serving(COMMAND, "--controllers=workloads") as kubeconfig:
        yield kubeconfig
