from typing import Any

import click

from ...reasoning import Answer, Target, where
from ...scene import Apartment
from ..options import query_options
from ..output import json_option, percent, print_json, print_table, printable

ROWS = 8


@click.command("where")
@click.argument("file")
@click.argument("target")
@query_options
@click.option("--top", type=click.IntRange(1), help=f"How many places to list.  [default: {ROWS}; all in JSON]")
@click.option("--engine", type=click.Choice(["propagation", "pgmpy"]), default="propagation", help="pgmpy is a check.")
@json_option
def command(home: Apartment, target: Target, query: dict[str, Any], top: int | None, engine: Any, as_json: bool) -> None:
    """Rank the places where TARGET may be."""
    answer = where(home, target, engine=engine, **query)
    if as_json:
        print_json(answer.to_dict(top))
    else:
        print_answer(answer, top or ROWS)


def print_answer(answer: Answer, top: int) -> None:
    click.echo(printable(answer.understood) + "\n")
    best = [place for place in answer.best(top) if place.probability]
    rows = [(percent(p.probability), f"{p.relation} {p.place}", answer.reason(p)) for p in best]
    if (rest := 1 - answer.absent - sum(p.probability for p in best)) > 1e-9:
        rows.append((percent(rest), "somewhere else", ""))
    print_table([">chance", "place", "why"], [*rows, (percent(answer.absent), "not in the home", "")])
    click.echo("\nBy room: " + ", ".join(f"{room} {percent(p)}" for room, p in list(answer.rooms.items())[:5]))
