"""Progress bars on standard error."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def track(items: Iterable[T], description: str, total: int | None = None, show: bool = True) -> Iterator[T]:
    """Yield `items` behind a progress bar, if `show`."""
    if not show:
        yield from items
        return
    from rich import progress
    from rich.console import Console
    from rich.markup import escape

    console = Console(stderr=True)
    yield from progress.track(items, escape(description), total, console=console, transient=console.is_terminal)
