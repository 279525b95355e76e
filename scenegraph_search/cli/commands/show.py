from typing import Any

import click

from ...reasoning import Target, where
from ...scene import Apartment
from ..options import query_options
from ..output import printable


@click.command("show")
@click.argument("file")
@click.argument("target", required=False)
@click.option("-o", "--output", required=True, metavar="PICTURE", help="A .png, .svg or .pdf file.")
@query_options
def command(home: Apartment, target: Target | None, query: dict[str, Any], output: str) -> None:
    """Draw the home, with the probabilities for TARGET."""
    from ...plots import canvas
    from ...plots.home import draw

    answer = where(home, target, **query) if target else None
    if answer:
        click.echo(printable(answer.understood), err=True)
    canvas.save(draw(home, answer), output)
