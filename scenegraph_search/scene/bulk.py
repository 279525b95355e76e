"""Making many objects at once."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_collection() -> Iterator[None]:
    """Nearly all that reading a home makes is kept, so looking for garbage would only double its time on a large home."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _missing_colon(text: str, kind: Any) -> str:
    """A sentence to append to a message, if the text is a known key and its value run together."""
    match = KEY_AND_VALUE.match(text)
    return f" Write '{match[1]}: ', with a colon and a space." if match and match[1] in KEYS[kind] else ""
