from typing import Any

import click

from ...errors import Error
from ...reasoning import Answer, Target, where, where_all
from ...scene import Apartment
from ..options import and_option, home_argument, query_options
from ..output import json_option, percent, print_json, print_table, printable

ROWS = 8


@click.command("where")
@home_argument
@click.argument("target")
@query_options
@click.option("--top", type=click.IntRange(1), help=f"How many places to list.  [default: {ROWS}; all in JSON]")
@click.option("--engine", type=click.Choice(["propagation", "pgmpy"]), default="propagation", help="pgmpy is a check.")
@and_option
@json_option
def command(
    home: Apartment,
    target: Target,
    query: dict[str, Any],
    top: int | None,
    engine: Any,
    more: list[str],
    as_json: bool,
) -> None:
    """Rank the places where TARGET may be."""
    if not more:
        answers = [where(home, target, engine=engine, **query)]
    elif engine == "pgmpy":
        raise Error("The pgmpy engine takes one target.")
    else:
        answers = where_all(home, [target, *more], **query)
    if as_json:
        return print_json([answer.to_dict(top) for answer in answers] if more else answers[0].to_dict(top))
    for answer in answers:
        click.echo("\n" * (answer is not answers[0]), nl=False)
        print_answer(answer, top or ROWS)


def print_answer(answer: Answer, top: int) -> None:
    click.echo(printable(answer.understood) + "\n")
    best = [place for place in answer.best(top) if place.probability]
    rows = [(percent(p.probability), answer.label(p), answer.reason(p)) for p in best]
    if (rest := 1 - answer.absent - sum(p.probability for p in best)) > 1e-9:
        rows.append((percent(rest), "somewhere else", ""))
    print_table([">chance", "place", "why"], [*rows, (percent(answer.absent), "not in the home", "")])
    click.echo("\nBy room: " + ", ".join(f"{room} {percent(p)}" for room, p in list(answer.rooms.items())[:5]))
