"""The results that have more than one part."""

from __future__ import annotations

from ._native import _plain_copy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ClassVar, Generic, Literal, TypeAlias

    from typing_extensions import TypeVar

    _Self = TypeVar("_Self", bound="_Record")

    # A member's name, a list index, a list item's key fields, or `{"=": value}` for a member of a set.
    Segment: TypeAlias = str | int | dict[str, Any]

    WarningCode: TypeAlias = Literal[
        "duplicate-merge-key",
        "foreign-field-lost",
        "list-replaced",
        "removal-has-no-effect",
        "partial-apply-prunes",
        "null-not-stored",
        "env-order",
        "unknown-field",
        "one-of",
        "needs-subresource",
        "client-side-leftover",
        "unchecked",
        "feature-gated",
        "server-warning",
        "data-loss",
        "duplicate-object",
        "cannot-be-created",
        "apply-order",
        "chosen-by-cluster",
        "near-miss",
        "missing-reference",
        "pods-refused",
        "replaced",
    ]

    _Object = TypeVar("_Object", default=Any)

    class _Holding(Generic[_Object]):
        """A result whose object has the form of the documents."""

else:

    class _Holding:
        # Importing `typing` would slow the start-up.
        __slots__ = ()
        __class_getitem__ = classmethod(lambda cls, _: cls)

    _Object = None


class _Record:
    """Named values that compare, print and pickle. Importing dataclasses would triple the start-up time."""

    __slots__: ClassVar[tuple[str, ...]] = ()

    def __init__(self, *values: object) -> None:
        for name, value in zip(self.__slots__, values, strict=True):
            setattr(self, name, value)

    @classmethod
    def _each(cls: type[_Self], rows: list[dict[str, Any]]) -> list[_Self]:
        records = []
        for row in rows:
            record = cls.__new__(cls)
            for name in cls.__slots__:
                setattr(record, name, row.get(name))
            records.append(record)
        return records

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


class FieldError(_Record):
    """One thing that a server finds wrong with an object.

    Attributes:
        reason: The server's class for the fault, such as "FieldValueRequired".
        field: The server's name for the place, such as "spec.containers[0].image".
        message: What is wrong.
        cure: What to do about it, where more is known than the reason says.
        path: The place, with list items named by their key. Where the server names only a parent, the field at fault.
    """

    __module__ = "kubepatch"
    __slots__ = ("path", "segments", "reason", "field", "message", "cure")

    path: str
    segments: list[Segment]
    reason: str
    field: str
    message: str
    cure: str | None

    def __str__(self) -> str:
        problem = f"{self.path}: {self.message}" if self.path else self.message
        text = f"{problem}; {self.cure}" if self.cure else problem
        # A rule's message is its author's text, which must stay text on a terminal.
        return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)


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
    code: WarningCode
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


class _SecretApplyPlan(ApplyPlan):
    """The plan for a Secret, whose documents stay out of print."""

    def __repr__(self) -> str:
        return f"ApplyPlan(patch_type={self.patch_type!r}, ...)"


class _Deferred(_Record):
    """Gives a record a slot that is none of its values."""

    __slots__: ClassVar[tuple[str, ...]] = ("_rest",)

    _rest: Callable[[], dict[str, Any]] | None


class Report(_Deferred, _Holding[_Object]):
    """What a write would do. It prints as a readable diff.

    Attributes:
        changed: Whether anything but bookkeeping, such as managedFields, would change.
        object: What the server would store, or with conflicts, what `force` would store. It is never masked,
            but a Secret's is None in a pickle, unless `show_secrets` was given.
        changes: Each changed value. A Secret's are masked unless `show_secrets` was given.
        conflicts: The fields that the write would have to take from other managers.
        warnings: The damage that the write would do silently.
        errors: Why a server would refuse the write. The rest of the report is as if it did not.
        needs_replace: The write has `errors`, but deleting the object and creating it again would work.
        needs_write: A server would store something, if only ownership or the last-applied annotation. A controller
            may skip its write only when this is false.
    """

    __module__ = "kubepatch"
    __slots__ = (
        "changed",
        "object",
        "changes",
        "conflicts",
        "warnings",
        "errors",
        "needs_replace",
        "needs_write",
        "_answer",
    )

    changed: bool
    object: _Object
    changes: list[Change]
    conflicts: list[Conflict]
    warnings: list[WriteWarning]
    errors: list[FieldError]
    needs_replace: bool
    needs_write: bool
    _answer: dict[str, Any]

    @classmethod
    def _of(cls, answer: dict[str, Any]) -> Report:
        report = cls.__new__(cls)
        report._fill(answer)
        return report

    @classmethod
    def _deferred(cls, needs_write: bool, rest: Callable[[], dict[str, Any]]) -> Report:
        """`rest` gives the whole answer, when any other attribute is first read."""
        report = cls.__new__(cls)
        report.needs_write = needs_write
        report._rest = rest
        return report

    def _fill(self, answer: dict[str, Any]) -> None:
        self.changed = answer["changed"]
        self.object = answer["object"]
        self.changes = Change._each(answer["changes"])
        self.conflicts = Conflict._each(answer["conflicts"])
        self.warnings = WriteWarning._each(answer["warnings"])
        self.errors = FieldError._each(answer["errors"])
        self.needs_replace = answer["needsReplace"]
        self.needs_write = answer["needsWrite"]
        self._answer = answer
        self._rest = None

    if not TYPE_CHECKING:  # A type checker would take any name for an attribute.

        def __getattr__(self, name: str) -> Any:
            # Python comes here only for a slot that is still empty, or a name that the class lacks.
            if name in Report.__slots__ and (rest := self._rest):
                self._fill(rest())
            return super().__getattribute__(name)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as in `kubepatch preview -o json`. A masked Secret's `object` is left out."""
        from copy import deepcopy

        data = {
            name: deepcopy(value) for name, value in self._answer.items() if name not in ("object", "masked", "text")
        }
        return data if self._answer["masked"] else {**data, "object": _plain_copy(self.object)}

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        # Pickles end up in queues and caches, so they leave a masked Secret's `object` out.
        if self._answer["masked"]:
            return Report._of, ({**self._answer, "object": None},)
        return self.__reduce__()

    def __copy__(self) -> Report:
        return Report(*self.__reduce__()[1])

    def __deepcopy__(self, memo: dict[int, Any]) -> Report:
        from copy import deepcopy

        return Report(*deepcopy(self.__reduce__()[1], memo))

    def __str__(self) -> str:
        return str(self._answer["text"])

    def __repr__(self) -> str:
        # `object` stays out, as it may be a Secret.
        return self._describe("changed", "changes", "conflicts", "errors", "warnings")
