"""The examples, and the code in the docs."""

import doctest
import re
import runpy

import pytest
from support import ROOT, recorded_case

PAGES = [
    str(page.relative_to(ROOT))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if "```pycon" in page.read_text("utf-8")
]


def output_of(name, capsys):
    runpy.run_path(str(ROOT / "examples/python" / name))
    return capsys.readouterr().out.splitlines()


def test_field_conflicts(capsys):
    assert output_of("field_conflicts.py", capsys) == [
        *recorded_case("kube-proxy-two-conflicts")["error"]["message"].splitlines(),
        "With force:",
        '- platform owns .spec.template.spec.containers[name="kube-proxy"].command',
        '- platform owns .spec.template.spec.containers[name="kube-proxy"].image',
    ]


def test_optimistic_locking(capsys):
    assert output_of("optimistic_locking.py", capsys) == [
        "replace with the old version: stale, 409",
        "patch: stored",
        "replace with no version: stored",
        "patch with lock=True: stale, 409",
    ]


def test_smallest_patch(capsys):
    patch = '{"spec": {"template": {"metadata": {"labels": {"track": "stable"}}}}}'
    both_changes = "  replicas 5, labels ['app', 'track']"
    assert output_of("smallest_patch.py", capsys) == [
        f"strategic patch: {patch}",
        both_changes,
        f"merge patch: {patch}",
        both_changes,
        'status patch: status {"observedGeneration": 1}, spec unchanged: True',
    ]


@pytest.mark.parametrize("page", PAGES)
def test_the_docs(page):
    path = ROOT / page
    sessions = "\n".join(re.findall(r"^```pycon\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE))
    test = doctest.DocTestParser().get_doctest(sessions, {}, path.name, str(path), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert attempted
    assert not failed


def test_the_links_of_the_docs_lead_somewhere():
    def anchors(page):
        titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}

    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("*/README.md")]:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
