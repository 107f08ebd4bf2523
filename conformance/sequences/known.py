from collections.abc import Iterator

from .wire import Object, Request


def excuse(request: Request, theirs: Object, ours: Object) -> Iterator[str]:
    yield from ()
