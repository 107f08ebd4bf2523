"""The functions and their stubs, held against the engine's table of operations."""

import ast
import inspect
import re
from pathlib import Path

import pytest

import kubepatch
from kubepatch import _calls, _native, _results

TABLE = _native._call("describe", None)
STUBS = ast.parse(Path(_calls.__file__).with_suffix(".pyi").read_text("utf-8")).body
# A patch's type is `via` in a preview, and only strategic patches combine.
LEFT_OUT = {("preview", "type"), ("combine", "type")}
NATIVE = {"diff", "diff3", "patch", "serverSideApply"}
ANNOTATIONS = {
    "true or false": "bool",
    "an array of strings": "Iterable[str]",
    "RFC 3339 text or a valid Date": "str | datetime | None",
}


def snake(name):
    return re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), name)


def test_the_package_has_the_functions_of_the_table():
    functions = {name for name in kubepatch.__all__ if inspect.isroutine(getattr(kubepatch, name))}
    assert functions == {snake(operation["name"]) for operation in TABLE}


@pytest.mark.parametrize("operation", [it for it in TABLE if it["name"] in NATIVE], ids=lambda it: it["name"])
def test_each_option_of_a_native_function_reaches_its_place_in_the_table(operation):
    function = getattr(kubepatch, snake(operation["name"]))
    names = [snake(option["name"]) for option in operation["options"]]
    required = dict.fromkeys(operation["documents"], "{}") | {name: "ci" for name in names if name == "field_manager"}
    for name in names:
        error, words = (kubepatch.PatchError, "`now` must be") if name == "now" else (TypeError, f"argument '{name}'")
        with pytest.raises(error, match=words):
            function(**required | {name: object()})


@pytest.mark.parametrize("operation", [it for it in TABLE if it["name"] not in NATIVE], ids=lambda it: it["name"])
def test_each_argument_reaches_its_place_in_the_table(operation, monkeypatch):
    class Sent(Exception):
        pass

    def record(*arguments, **snapshot):
        raise Sent(*arguments, *snapshot.values())

    monkeypatch.setattr(_calls, "_call", record)
    monkeypatch.setattr(_calls, "_side", lambda side: side)
    function = getattr(kubepatch, snake(operation["name"]))
    parameters = inspect.signature(function).parameters
    with pytest.raises(Sent) as sent:
        function(**{name: name for name in parameters})

    options = [
        None if (operation["name"], it["name"]) in LEFT_OUT else snake(it["name"]) for it in operation["options"]
    ]
    schema = "schema" if "schema" in parameters else None
    snapshot = ["snapshot"] if "snapshot" in parameters else []
    # A preview of texts asks first for that part alone.
    name = "needsWrite" if operation["name"] == "preview" else operation["name"]
    assert sent.value.args == (name, schema, *operation["documents"], *options, *snapshot)
    assert set(parameters) <= set(sent.value.args)


@pytest.mark.parametrize("operation", TABLE, ids=lambda operation: operation["name"])
def test_each_stub_has_the_parameters_of_its_function_and_the_types_of_the_table(operation):
    name = snake(operation["name"])
    stubs = [it for it in STUBS if isinstance(it, ast.FunctionDef) and it.name == name]
    assert stubs
    for stub in stubs:
        arguments = stub.args.args + stub.args.kwonlyargs
        parameters = inspect.signature(getattr(kubepatch, name)).parameters
        assert [it.arg for it in arguments] == list(parameters)
        for argument, default in zip(stub.args.kwonlyargs, stub.args.kw_defaults, strict=True):
            if ast.unparse(argument.annotation) == "Literal['json']" and not default:
                continue  # This overload is for another value than the default.
            assert parameters[argument.arg].default == (
                ast.literal_eval(default) if default else inspect.Parameter.empty
            )
        types = {it.arg: ast.unparse(it.annotation) for it in arguments}
        for option in operation["options"]:
            if option["name"] == "lock":
                assert types["lock"] == "bool | None"  # With neither value, only a replacing patch is locked.
            elif option["takes"] in ANNOTATIONS:
                assert types[snake(option["name"])] == ANNOTATIONS[option["takes"]]


def test_the_type_of_a_warnings_code_has_the_engines_codes():
    with pytest.raises(kubepatch.PatchError) as refused:
        kubepatch.check([], ignore=["?"])
    codes = str(refused.value).partition("use one of ")[2].split(", ")
    # Only type checkers see the alias.
    module = ast.parse(Path(_results.__file__).read_text("utf-8"))
    aliases = {ast.unparse(it.target): it.value for it in ast.walk(module) if isinstance(it, ast.AnnAssign)}
    assert sorted(ast.literal_eval(aliases["WarningCode"].slice)) == sorted(codes)
