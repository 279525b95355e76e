"""Options that several subcommands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ..knowledge import Knowledge

Command = Callable[..., None]


def knowledge_options(command: Command) -> Command:
    """Pass `knowledge`, a Knowledge, from --knowledge and --blend."""

    @click.option("--knowledge", multiple=True, metavar="FILE", help="A table that overrides the shipped knowledge.")
    @click.option("--blend", multiple=True, metavar="FILE", help="A table to pool with the shipped knowledge.")
    @wraps(command)
    def wrapper(knowledge: tuple[str, ...], blend: tuple[str, ...], **options: Any) -> None:
        command(knowledge=Knowledge(*knowledge, blend=blend), **options)

    return wrapper
