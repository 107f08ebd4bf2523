"""The results that have more than one part."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, ClassVar, Literal, TypeAlias

    # A member's name, a list index, a list item's key fields, or `{"=": value}` for a member of a set.
    Segment: TypeAlias = str | int | dict[str, Any]


class _Record:
    """Named values that compare, print and pickle. Importing dataclasses would triple the start-up time."""

    __slots__: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *values: object) -> None:
        for name, value in zip(self.__slots__, values, strict=True):
            setattr(self, name, value)

    def __reduce__(self) -> tuple[type[_Record], tuple[object, ...]]:
        return type(self), tuple(getattr(self, name) for name in self.__slots__)

    def __eq__(self, other: object) -> bool:
        return self.__reduce__() == other.__reduce__() if isinstance(other, _Record) else NotImplemented

    def __hash__(self) -> int:
        # Only the text takes part, as segments and documents are mutable.
        return hash(tuple(value for value in self.__reduce__()[1] if isinstance(value, str)))

    def __repr__(self) -> str:
        return self._describe(*(name for name in self.__slots__ if name != "segments"))

    def _describe(self, *names: str) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


class Conflict(_Record):
    """A field that a write would take from another writer. `diff3` knows of no manager."""

    __module__ = "kubepatch"
    __slots__ = ("path", "segments", "manager")

    path: str
    segments: list[Segment]
    manager: str | None


class Owner(_Record):
    """A field and one of its managers. `subresource` is None for a write to the object itself."""

    __module__ = "kubepatch"
    __slots__ = ("path", "segments", "manager", "operation", "subresource")

    path: str
    segments: list[Segment]
    manager: str
    operation: Literal["Apply", "Update"]
    subresource: str | None


class Change(_Record):
    """A value that a write would change. `before` or `after` is None where the field is absent."""

    __module__ = "kubepatch"
    __slots__ = ("path", "segments", "before", "after")

    path: str
    segments: list[Segment]
    before: Any
    after: Any


class WriteWarning(_Record):
    """Damage that a write would do silently. `code` is stable, and `message` gives the cure."""

    __module__ = "kubepatch"
    __slots__ = ("path", "segments", "code", "message")

    path: str
    segments: list[Segment]
    code: str
    message: str


class ApplyPlan(_Record):
    """What `kubectl apply` would send.

    Attributes:
        patch_type: The type of `patch`.
        patch: The patch, or None when the object does not exist yet.
        manifest: The manifest with its last-applied annotation, which is the body to create.
    """

    __module__ = "kubepatch"
    __slots__ = ("patch_type", "patch", "manifest")

    patch_type: Literal["strategic", "merge"]
    patch: Any
    manifest: Any


class Report(_Record):
    """What a write would do. It prints as a readable diff.

    Attributes:
        changed: Whether anything but bookkeeping, such as managedFields, would change.
        object: What the server would store, or with conflicts, what `force` would store. It is never masked.
        changes: Each changed value. A Secret's are masked unless `show_secrets` was given.
        conflicts: The fields that the write would have to take from other managers.
        warnings: The damage that the write would do silently.
    """

    __module__ = "kubepatch"
    __slots__ = ("changed", "object", "changes", "conflicts", "warnings", "_text")

    changed: bool
    object: Any
    changes: list[Change]
    conflicts: list[Conflict]
    warnings: list[WriteWarning]
    _text: str

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        # `object` stays out, as it may be a Secret.
        return self._describe("changed", "changes", "conflicts", "warnings")
