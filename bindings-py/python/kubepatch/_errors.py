"""The exceptions of every call."""

from __future__ import annotations

from ._results import Conflict, FieldError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Literal, TypeAlias

    from ._results import Segment

    ErrorKind: TypeAlias = Literal[
        "syntax",
        "invalid-value",
        "limit",
        "invalid-schema",
        "unknown-kind",
        "unknown-field",
        "invalid-patch",
        "missing-merge-key",
        "unrepresentable",
        "conflict",
        "stale",
        "rejected",
    ]


class PatchError(Exception):
    """What went wrong, where, and what to do about it.

    Attributes:
        kind: The class of the fault, which is stable.
        path: The place, in the server's spelling. Empty when the whole input is at fault.
        segments: The steps of `path`.
        status: The `Status` object that a server would answer with, when a predicted write fails.
        conflicts: The fields in dispute. Empty unless this is a `ConflictError`.
        causes: Each thing that is wrong with the object. Empty unless a server would answer 422.
        line: The line, from one, at which JSON or YAML text cannot be read. Otherwise `None`.
    """

    __module__ = "kubepatch"

    # Pickling calls this with the message alone, and then restores the attributes.
    def __init__(
        self,
        message: str,
        kind: ErrorKind = "invalid-value",
        path: str = "",
        segments: Iterable[Segment] = (),
        status: dict[str, Any] | None = None,
        conflicts: Iterable[Conflict] = (),
        causes: Iterable[FieldError] = (),
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.kind: ErrorKind = kind
        self.path = path
        self.segments = list(segments)
        self.status = status
        self.conflicts = list(conflicts)
        self.causes = list(causes)
        self.line = line


class ConflictError(PatchError):
    """Another writer changed or owns the fields in `conflicts`."""

    __module__ = "kubepatch"


def error_from(data: dict[str, Any]) -> PatchError:
    """The exception for an error of the engine."""
    error = ConflictError if data["kind"] == "conflict" else PatchError
    return error(
        data["message"],
        data["kind"],
        data["path"],
        data["segments"],
        data.get("status"),
        Conflict._each(data["conflicts"]),
        FieldError._each(data["causes"]),
        data.get("line"),
    )
