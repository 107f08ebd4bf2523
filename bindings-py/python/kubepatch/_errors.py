"""The exceptions of every call."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from ._results import Conflict, Segment


class PatchError(Exception):
    """What went wrong, where, and what to do about it.

    Attributes:
        kind: `syntax`, `invalid-value`, `limit`, `invalid-schema`, `unknown-kind`, `unknown-field`,
            `invalid-patch`, `missing-merge-key`, `unrepresentable`, `conflict`, `stale` or `rejected`.
        path: The place, in the server's spelling. Empty when the whole input is at fault.
        segments: The steps of `path`.
        status: The `Status` object that a server would answer with, when a predicted write fails.
        conflicts: The fields in dispute. Empty unless this is a `ConflictError`.
    """

    __module__ = "kubepatch"

    # Pickling calls this with the message alone, and then restores the attributes.
    def __init__(
        self,
        message: str,
        kind: str = "invalid-value",
        path: str = "",
        segments: Iterable[Segment] = (),
        status: dict[str, Any] | None = None,
        conflicts: Iterable[Conflict] = (),
    ) -> None:
        super().__init__(message)
        self.kind = kind
        self.path = path
        self.segments = list(segments)
        self.status = status
        self.conflicts = list(conflicts)


class ConflictError(PatchError):
    """Another writer changed or owns the fields in `conflicts`."""

    __module__ = "kubepatch"
