"""The steps of action.yml, run as GitHub's runner would run them."""

import json
import os
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from release.project import ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


@dataclass
class Run:
    code: int
    log: str
    summary: str
    outputs: dict[str, str]


def expanded(text, context):
    return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: context[found[1]], text)


@pytest.fixture
def action(github, shop, tmp_path):
    def run(inputs, token="workflow", event=None, repository="owner/kubepatch"):
        temporary = Path(tempfile.mkdtemp(dir=tmp_path))
        files = {name: temporary / name for name in ("GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")}
        for file in files.values():
            file.touch()
        (temporary / "event").write_text(json.dumps(event or {"pull_request": {"number": 7}}))
        runner = {name: str(file) for name, file in files.items()} | {
            "GITHUB_ACTION_PATH": str(ROOT),
            "GITHUB_API_URL": f"{github.url}/api",
            "GITHUB_EVENT_PATH": str(temporary / "event"),
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_SERVER_URL": github.url,
            "RUNNER_TEMP": str(temporary),
        }
        context = {"github.token": token, "github.action_repository": repository}
        assert inputs.keys() <= ACTION["inputs"].keys()
        for name, declared in ACTION["inputs"].items():
            context[f"inputs.{name}"] = inputs[name] if name in inputs else expanded(declared["default"], context)

        log = ""
        for step in ACTION["runs"]["steps"]:
            variables = {name: expanded(value, context) for name, value in step["env"].items()}
            path = os.pathsep.join([*files["GITHUB_PATH"].read_text().splitlines(), shop.environment["PATH"]])
            ended = shop.run("bash", "-eo", "pipefail", "-c", step["run"], PATH=path, **runner, **variables)
            log += ended.stdout
            if ended.returncode != 0:
                break
            if "id" in step:
                for line in files["GITHUB_OUTPUT"].read_text().splitlines():
                    name, value = line.split("=", 1)
                    context[f"steps.{step['id']}.outputs.{name}"] = value
        outputs = {name: context.get(it["value"].strip("${} ")) for name, it in ACTION["outputs"].items()}
        return Run(ended.returncode, log, files["GITHUB_STEP_SUMMARY"].read_text(), outputs)

    return run


@pytest.fixture
def recipe(documented):
    """The inputs that the workflow in the docs gives."""
    workflow = yaml.safe_load(documented("runs-on"))
    assert workflow["permissions"]["pull-requests"] == "write"
    return {name: json.dumps(it).strip('"') for name, it in workflow["jobs"]["check"]["steps"][-1]["with"].items()}


def test_no_value_is_written_into_a_script():
    for step in ACTION["runs"]["steps"]:
        assert step.keys() <= {"name", "id", "shell", "env", "run"}
        assert step["shell"] == "bash"
        assert "${{" not in step["run"]


@pytest.mark.parametrize("token", ["workflow", "personal"])
def test_one_comment_follows_the_pull_request(action, recipe, github, shop, token):
    passed = action(recipe, token)
    assert (passed.code, passed.outputs["exit-code"]) == (0, "0"), passed.log
    assert "shop:1.5" in passed.summary
    assert Path(passed.outputs["report"]).read_text() == passed.summary
    [comment] = github.comments
    assert comment["body"].endswith(passed.summary)

    # Somebody else's comment has the marker, and ours is on the second page.
    github.comments.clear()
    for _ in range(100):
        github.add_comment({"login": "visitor", "type": "User"}, comment["body"])
    github.add_comment(comment["user"], comment["body"])
    shop.commit("deploy/report.yaml", "examples/refused.yaml")
    failed = action(recipe, token)
    assert (failed.code, failed.outputs["exit-code"]) == (1, "1"), failed.log
    assert re.search(r"^::error .*file=deploy/report.yaml,line=10", failed.log, re.MULTILINE)
    assert "This deploy would fail" in failed.summary
    assert [it["body"].endswith(failed.summary) for it in github.comments] == [False] * 100 + [True]


def test_other_arguments_get_a_comment_of_their_own(action, recipe, github):
    assert [action(recipe | more).code for more in ({}, {"arguments": "--server-side\n--fail-on=change"})] == [0, 1]
    assert ["(server-side" in it["body"] for it in github.comments] == [False, True]


def test_a_fork_gets_its_verdict_with_no_comment(action, recipe, github):
    run = action(recipe, token="fork")
    assert (run.code, github.comments) == (0, [])
    assert "shop:1.5" in run.summary
    assert re.search(r"^::notice .*No comment was written.*fork", run.log, re.MULTILINE)


def test_no_comment_is_no_failure(action, recipe, github):
    assert action({"paths": "deploy"}).code == 0
    pushed = action(recipe, event={"ref": "refs/heads/main"})
    github.is_api_down = True
    unanswered = action(recipe)
    assert (pushed.code, unanswered.code, github.comments) == (0, 0, [])
    assert "not for a pull request" in pushed.log
    assert "::warning" in unanswered.log


def test_a_check_that_cannot_run_replaces_the_comment(action, recipe, github):
    action(recipe)
    run = action(recipe | {"base-ref": "no-such-branch"})
    [comment] = github.comments
    assert run.code == 2
    assert "no-such-branch" in run.log
    assert "could not be checked" in comment["body"]


def test_inputs_stay_text(action, shop):
    names = ["$(touch ran); `touch ran` *.yaml", "--show-secrets"]
    shop.commit(names[0], "examples/refused.yaml")
    shop.commit(names[1], "examples/manifests/old.yaml")
    run = action({"paths": "\r\n\n  ".join(names), "arguments": "--field-manager=$(touch ran) 'a'"})
    assert run.code == 1, run.log
    assert "2 objects" in run.summary
    assert action({"paths": "deploy", "base-ref": "$(touch ran)"}).code == 2
    assert action({"paths": "deploy", "comment": "$(touch ran)"}).code == 2
    assert not (shop.folder / "ran").exists()


def test_a_renderer_does_not_inherit_the_token(action, recipe, shop):
    run = action(recipe | {"arguments": f"--render=env > {shop.folder}/seen; cat {{}}/*"}, token="personal")
    assert run.code == 0, run.log
    assert "personal" not in (shop.folder / "seen").read_text()


def test_a_wrong_checksum_stops_it(action, recipe, github):
    sums = (ROOT / "dist/SHA256SUMS").read_bytes()
    github.replaced_files["SHA256SUMS"] = re.sub(rb"(?m)^\w+", b"0" * 64, sums)
    run = action(recipe)
    assert (run.code, run.summary, github.comments) == (2, "", [])
    assert "the checksum of kubepatch-" in run.log


def test_a_missing_release_or_platform_is_named(action, recipe, github):
    github.replaced_files["SHA256SUMS"] = b"\n"
    for repository, words in [("owner/kubepatch", "has no kubepatch-"), ("owner/other", "cannot download")]:
        run = action(recipe, repository=repository)
        assert run.code == 2
        assert words in run.log
