"""The engine, as the rest of the package calls it."""

from collections.abc import Iterable, Mapping
from typing import Any, final

from ._errors import PatchError

__all__ = ["Schema", "Snapshot", "_Server", "__version__", "_call", "_command", "_error_at", "_plain_copy"]
__version__: str

@final
class Schema:
    """The patch metadata and types of a set of kinds. It is immutable, and it pickles."""

    @staticmethod
    def builtin(
        version: str | None = None,
        feature_gates: Mapping[str, bool] | None = None,
        disable_admission_plugins: Iterable[str] | None = None,
    ) -> Schema:
        """The built-in kinds of a release, such as "1.36". With no version, it is what every call uses by default."""

    @staticmethod
    def from_openapi(
        document: object,
        version: str | None = None,
        feature_gates: Mapping[str, bool] | None = None,
        disable_admission_plugins: Iterable[str] | None = None,
    ) -> Schema:
        """A cluster's own schema, from one OpenAPI v2 or v3 document or a list of them."""

    @property
    def version(self) -> str | None:
        """The Kubernetes version that was chosen, such as "1.36"."""

    def with_crds(self, crds: object) -> Schema:
        """A new schema that also knows these CustomResourceDefinitions: one, several, or a `List` object."""

    def with_json_schemas(self, schemas: object) -> Schema:
        """A new schema that also knows the kinds of a catalogue: JSON schemas by `GROUP/VERSION/KIND`."""

@final
class Snapshot:
    """The other objects of a cluster, which admission reads. It is immutable, and it pickles.

    Args:
        objects: One object, several, or a `List`, in any form that the calls take.
        complete: The cluster has no other objects, so a write that needs a missing one is refused.
    """

    def __new__(cls, objects: object, *, complete: bool = False) -> Snapshot: ...
    @property
    def unreadable(self) -> list[str]:
        """A message for each object that was left out, since it has no `apiVersion`, `kind` or name."""

@final
class _Server:
    def __new__(cls, options: str) -> _Server: ...
    @property
    def address(self) -> str: ...
    def call(self, operation: str, text: str | None) -> str: ...
    def close(self) -> None: ...

# `_calls.pyi` has the types of these three.
def diff(*documents: object, **options: object) -> Any: ...
def diff3(*documents: object, **options: object) -> Any: ...
def server_side_apply(*documents: object, **options: object) -> Any: ...
def patch(*documents: object, **options: object) -> Any: ...
def _call(operation: str, schema: Schema | None, /, *arguments: object, snapshot: Snapshot | None = None) -> Any: ...
def _command(words: list[str], script: bytes) -> int: ...
def _plain_copy(document: object) -> Any: ...
def _error_at(place: tuple[str | int, ...], message: str, *, unknown_field: bool = False) -> PatchError: ...
