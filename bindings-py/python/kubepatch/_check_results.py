"""What `check` returns."""

from __future__ import annotations

from ._errors import PatchError
from ._native import _call
from ._results import Change, _Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal, TypeAlias

    from ._results import Segment

    Verdict: TypeAlias = Literal[
        "refused", "needs-replace", "pods-refused", "removed", "changed", "created", "unchecked", "unchanged"
    ]


class Finding(_Record):
    """What is wrong at one place of a manifest.

    Attributes:
        code: A server's reason, "conflict", or a warning's code.
        message: What is wrong.
        cure: What to do about it, if anything can be done.
        file: None unless the object comes from a named file.
        line: From one. None unless the object comes from text.
    """

    __module__ = "kubepatch"
    __slots__ = ("severity", "code", "path", "segments", "message", "cure", "file", "line")

    severity: Literal["error", "warning", "notice"]
    code: str
    path: str
    segments: list[Segment]
    message: str
    cure: str | None
    file: str | None
    line: int | None


class Outcome(_Record):
    """What becomes of one manifest, or of one object that the deploy removes.

    Attributes:
        changed: Whether the deploy creates, changes or removes it, or would if it were not refused.
        changes: Each difference from the earlier object. A Secret's are masked unless `show_secrets` was given.
        findings: The errors first, and then by line.
    """

    __module__ = "kubepatch"
    __slots__ = (
        "api_version",
        "kind",
        "namespace",
        "name",
        "file",
        "line",
        "verdict",
        "changed",
        "changes",
        "findings",
    )

    api_version: str | None
    kind: str | None
    namespace: str | None
    name: str | None
    file: str | None
    line: int | None
    verdict: Verdict
    changed: bool
    changes: list[Change]
    findings: list[Finding]

    @classmethod
    def _of(cls, entry: dict[str, Any]) -> Outcome:
        plain = map(entry.get, ("apiVersion", "kind", "namespace", "name", "file", "line", "verdict", "changed"))
        return cls(*plain, Change._each(entry["changes"]), Finding._each(entry["findings"]))


class CheckReport(_Record):
    """What a deploy would do. It prints as the command's text.

    Attributes:
        ok: No verdict is a failure, and nothing of `fail_on` is met.
        outcomes: One for each manifest, in order, and then one for each object that is removed.
        summary: One line with the number of objects that have each verdict.
        notes: What is to be said of the input as a whole.
    """

    __module__ = "kubepatch"
    __slots__ = ("ok", "outcomes", "summary", "notes", "_answer")

    ok: bool
    outcomes: list[Outcome]
    summary: str
    notes: list[str]
    _answer: dict[str, Any]

    @classmethod
    def _of(cls, answer: dict[str, Any]) -> CheckReport:
        outcomes = [Outcome._of(entry) for entry in answer["outcomes"]]
        return cls(answer["ok"], outcomes, answer["summary"], list(answer["notes"]), answer)

    def to_dict(self) -> dict[str, Any]:
        """Plain data: `ok`, `summary`, `notes`, and `outcomes`, which is as in `kubepatch check -o json`."""
        from copy import deepcopy

        return {name: deepcopy(value) for name, value in self._answer.items() if name != "rendered"}

    def render(self, format: str = "text") -> str:
        """What the command prints for `-o FORMAT`, such as "text", "markdown" or "github"."""
        rendered: dict[str, str] = self._answer["rendered"]
        if format == "json":
            import json

            return json.dumps(self._answer["outcomes"], indent=2) + "\n"
        if format == "yaml":
            return str(_call("dumpYaml", None, [self._answer["outcomes"]]))
        if format not in rendered:
            raise PatchError(f"unknown format {format!r}; use one of {', '.join(['json', 'yaml', *rendered])}")
        return rendered[format]

    def __str__(self) -> str:
        return self.render().rstrip("\n")

    def __repr__(self) -> str:
        return self._describe("ok", "summary")
