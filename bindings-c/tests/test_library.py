"""Compiles the C programs against the library, runs them under a memory checker, and judges what they print.

LIBRARY names the library's folder. With CHECKER=valgrind, that takes the place of AddressSanitizer.
"""

import json
import os
import re
import subprocess
import tempfile
import unittest
from contextlib import contextmanager
from pathlib import Path

from webhook import create_config_map, serving_webhook

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LIBRARY = Path(os.environ.get("LIBRARY", ROOT / "target/debug")).resolve()
HEADER = HERE.parent / "include/kubepatch.h"
VALGRIND = ["valgrind", "-q", "--error-exitcode=1", "--leak-check=full", "--show-possibly-lost=no"]
CHECKER = [*VALGRIND, "--errors-for-leak-kinds=definite,indirect"] if os.environ.get("CHECKER") == "valgrind" else []
C = [os.environ.get("CC", "cc"), "-std=c99"]
CXX = [os.environ.get("CXX", "c++"), "-std=c++11", "-x", "c++"]

CASES = ROOT / "conformance/cases"
CHOSEN = json.loads((CASES / "chosen-by-cluster.json").read_text())
PLUGINS_OFF = json.loads((CASES / "plugins-off.json").read_text())
RECORDED_ON = {"version": "1.34", "disableAdmissionPlugins": PLUGINS_OFF}
NOT_MODELLED = {"deletion", "go_decoding"}
# For each operation of a case: its name here, and the keys that hold its documents.
OPERATIONS = {
    "diff": ("diff", "original", "modified"),
    "diff3": ("diff3", "original", "modified", "current"),
    "patch": ("patch", "object", "patch"),
    "load_yaml": ("loadYaml", "text"),
    "client_side_apply": ("clientSideApply", "live", "manifest"),
    "server_side_apply": ("serverSideApply", "live", "manifest"),
    "update": ("serverUpdate", "live", "object"),
    "server_patch": ("serverPatch", "live", "patch"),
}


@contextmanager
def compiled(source, compiler=C, checker=CHECKER):
    flags = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-g", "-pthread", *([] if CHECKER else ["-fsanitize=address"])]
    library = [f"-I{HEADER.parent}", f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lkubepatch_c"]
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "program"
        subprocess.run([*compiler, *flags, "-o", program, source, *library], check=True)
        yield [*checker, program]


def run(source, *arguments, compiler=C, stdin=b""):
    with compiled(source, compiler) as command:
        return subprocess.check_output([*command, *arguments], input=stdin)


def framed(operation, options, crd, documents):
    texts = [text.encode() for text in (json.dumps(options), crd, *documents)]
    return f"{operation} {len(documents)}\n".encode() + b"".join(b"%d:%b" % (len(text), text) for text in texts)


def replay(calls):
    lines = run(HERE / "replay.c", json.dumps(RECORDED_ON), stdin=b"".join(calls)).splitlines()
    return [(outcome == b"ok", json.loads(text)) for outcome, text in (line.split(b" ", 1) for line in lines)]


def call_of(case):
    operation, *keys = OPERATIONS[case["op"]]
    options = {key: case.get(key) for key in ("type", "kind", "overwrite", "force", "subresource")}
    options.update(fieldManager=case.get("field_manager"), now=case.get("now", "2100-01-01T00:00:00Z"), faithful=True)
    options["validate"] = "step" in case or "validation" in case.get("beyond_schema", ())
    documents = [case[key] if key == "text" else json.dumps(case[key]) for key in keys]
    return framed(operation, options, json.dumps(case["crd"]) if "crd" in case else "", documents)


def drop_cluster_choices(stored):
    metadata = stored["metadata"]
    holders = [(metadata, CHOSEN["identity"] + CHOSEN["clock"])]
    holders += [(entry, ["time"]) for entry in metadata.get("managedFields", ())]
    if stored["kind"] == "Service":
        holders += [(holder, CHOSEN["allocated"]) for holder in (stored["spec"], *stored["spec"].get("ports", ()))]
    for holder, keys in holders:
        for key in keys:
            holder.pop(key, None)
    return stored


class LibraryTest(unittest.TestCase):
    def test_the_api_from_c_and_cxx(self):
        for compiler in (C, CXX):
            run(HERE / "api.c", compiler=compiler)

    def test_a_cluster_calls_a_routed_webhook(self):
        # valgrind takes the tags of TLS records for uninitialised, though the other side verifies them.
        checker = [*CHECKER, "--undef-value-errors=no"] if CHECKER else []
        with serving_webhook() as webhook, compiled(HERE / "webhook.c", checker=checker) as command:
            words = [*command, json.dumps(webhook.configuration), json.dumps(webhook.route)]
            with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
                address = json.loads(program.stdout.readline())
                self.assertEqual(create_config_map(address, "allowed")["metadata"]["name"], "allowed")
                self.assertRegex(create_config_map(address, "other")["message"], "denied the request: not this one$")
            self.assertEqual(program.returncode, 0)

    def test_the_header_declares_what_the_library_exports(self):
        [library] = [path for path in LIBRARY.glob("libkubepatch_c.*") if path.suffix in (".so", ".dylib")]
        symbols = subprocess.check_output(["nm", "-g", library], text=True)
        declared = set(re.findall(r"\b(kubepatch_\w+)\(", HEADER.read_text()))
        self.assertEqual(set(re.findall(r" T _?(kubepatch_\w+)", symbols)), declared)
        # Running api.c is what holds each signature to the library's.
        self.assertEqual(set(re.findall(r"\b(kubepatch_\w+)\(", (HERE / "api.c").read_text())), declared)

    def test_the_header_lists_the_table_of_operations(self):
        [(_, table)] = replay([framed("describe", None, "", [])])
        rows = {(it["name"], ", ".join(it["documents"]), ", ".join(o["name"] for o in it["options"])) for it in table}
        self.assertEqual(set(re.findall(r"(\w+)\((.*)\) \[(.*)\]", HEADER.read_text())), rows)

    def test_the_example(self):
        patch = run(ROOT / "examples/c/diff.c", *(ROOT / f"examples/manifests/{name}.yaml" for name in ("old", "new")))
        self.assertEqual(json.loads(patch), json.loads((ROOT / "scripts/check-install/patch.json").read_text()))

    def test_the_docs(self):
        page = (ROOT / "docs/c.md").read_text()
        programs = re.findall(r"```c\n(.*?)```\s*```text\n(.*?)```", page, re.DOTALL)
        self.assertEqual(len(programs), page.count("```c\n"))
        for program, output in programs:
            with tempfile.NamedTemporaryFile("w", suffix=".c") as source:
                print(program, file=source, flush=True)
                self.assertEqual(run(source.name).decode(), output)

    def test_the_shared_deploys(self):
        cases = [json.loads(line) for line in (CASES / "deploys/deploys.jsonl").read_bytes().splitlines()]
        calls = [
            framed("check", case.get("options"), "", [json.dumps(case.get(it)) for it in ("manifests", "base", "live")])
            for case in cases
        ]
        for case, (_, report) in zip(cases, replay(calls), strict=True):
            outcomes = [
                " ".join([outcome["verdict"], *(f"{it['code']}:{it['line']}" for it in outcome["findings"])])
                for outcome in report["outcomes"]
            ]
            self.assertEqual((report["ok"], outcomes), (case["ok"], case["outcomes"]), case["name"])

    def test_the_recorded_cases(self):
        files = [*sorted(CASES.glob("*.jsonl")), CASES / "validation/refusals.jsonl"]
        cases = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
        cases = [case for case in cases if NOT_MODELLED.isdisjoint(case.get("beyond_schema", ()))]
        self.assertGreater(len(cases), 1000)
        for case, (ok, answer) in zip(cases, replay(map(call_of, cases)), strict=True):
            with self.subTest(case["name"]):
                self.judge(case, ok, answer)

    def judge(self, case, ok, answer):
        is_write = OPERATIONS[case["op"]][0].startswith("server")
        self.assertEqual(ok, "error" not in case or "differs" in case, answer)
        # The engine's own tests hold it to each deliberate difference, and an accepted edit has no stored object.
        if "differs" in case or (ok and "step" in case):
            return
        if not ok and is_write:
            self.assertEqual(answer["status"]["code"], case["error"]["code"])
        elif not ok:
            self.assertEqual(answer["kind"] == "conflict", case.get("conflict", False))
        elif is_write:
            self.assertEqual(drop_cluster_choices(answer), drop_cluster_choices(case["expect"]))
        elif case["op"] == "client_side_apply":
            expected = case["expect"]
            self.assertEqual((answer["patchType"], answer["patch"]), (expected["patch_type"], expected["patch"]))
        else:
            self.assertEqual(answer, case["expect"])


if __name__ == "__main__":
    unittest.main()
