"""The engine, as the rest of the package calls it."""

from typing import Any, final

from ._errors import PatchError

__all__ = ["Schema", "__version__", "_call", "_error_at", "_plain_copy"]
__version__: str

@final
class Schema:
    """The patch metadata and types of a set of kinds. It is immutable, and it pickles."""

    @staticmethod
    def builtin() -> Schema:
        """The built-in kinds, which every call uses by default."""

    @staticmethod
    def from_openapi(document: object) -> Schema:
        """A cluster's own schema, from one OpenAPI v2 or v3 document or a list of them."""

    def with_crds(self, crds: object) -> Schema:
        """A new schema that also knows these CustomResourceDefinitions: one, several, or a `List` object."""

def _call(operation: str, schema: Schema | None, /, *arguments: object) -> Any: ...
def _plain_copy(document: object) -> Any: ...
def _error_at(place: tuple[str | int, ...], message: str, *, unknown_field: bool = False) -> PatchError: ...
