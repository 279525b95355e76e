from typing import Any

import click

from ...reasoning import Target, where
from ...reasoning.answers import place_label
from ...reasoning.explanation import explain_answer
from ...scene import Apartment
from ..options import home_argument, query_options
from ..output import json_option, percent, print_json, print_table, printable


@click.command("explain")
@home_argument
@click.argument("target")
@query_options
@click.option("--place", "places", multiple=True, metavar="PLACE", help="A place to explain instead of the best ones.")
@click.option("--top", type=click.IntRange(1), default=5, help="How many of the best places to explain.")
@json_option
def command(home: Apartment, target: Target, query: dict[str, Any], places: list[str], top: int, as_json: bool) -> None:
    """Show which factor raised or lowered each place."""
    answer = where(home, target, **query)
    rows = explain_answer(answer, places, top)
    understood = answer.understood
    if as_json:
        return print_json({"understood": understood, "places": [row._asdict() for row in rows]})
    click.echo(printable(understood) + "\n")
    factors = [f">{name}" for row in rows[:1] for name in row.factors]
    cells = [
        [
            place_label(home, r.place, r.relation),
            percent(r.start),
            *(f"x{f:.3g}" for f in r.factors.values()),
            percent(r.probability),
            r.reason,
        ]
        for r in rows
    ]
    print_table(["place", ">start", *factors, ">chance", "why"], cells)
