from pathlib import Path
from typing import Any

import click

from ...errors import Error
from ...reasoning import PRESETS, Target, where
from ...scene import Apartment
from ...search import plan
from ...search.plans import MAX_LOOKS
from ..options import and_option, home_argument, query_options
from ..output import json_option, percent, print_json, print_table, printable
from ..paths import PictureFile
from ..searching import robot_option, seed_option, stops, strategy_option

SHOWN = 0.95  # the table and the picture end once the target would have been found this often


@click.command("plan")
@home_argument
@click.argument("target")
@query_options
@and_option
@strategy_option
@robot_option("--robot", "The robot's profile.")
@click.option("--start", metavar="PLACE", help="Where the robot is.  [default: the file's start]")
@click.option("--looks", type=click.IntRange(1), default=MAX_LOOKS, help="The most looks to plan.")
@click.option("--all", "whole", is_flag=True, help=f"Print the steps past a {SHOWN:.0%} chance too, as --json does.")
@click.option("-o", "--output", type=PictureFile(), metavar="PICTURE", help="Draw the route.")
@seed_option
@json_option
def command(
    home: Apartment,
    target: Target,
    query: dict[str, Any],
    whole: bool,
    output: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Plan the route that finds TARGET soonest."""
    more = options.pop("more")
    if query.pop("weights") != PRESETS["default"] or query.pop("miss_rate"):
        raise Error("A plan takes its weights from --strategy, and its miss rate from --robot.")
    result = plan(home, [target, *more], progress=True, **query, **options)
    count = next((i + 1 for i, found in enumerate(result.found) if found >= SHOWN and not whole), len(result.steps))
    if output:
        from ...plots import canvas
        from ...plots.home import draw

        route = stops(home.resolve(options["start"] or home.start), result.steps[:count])
        canvas.save(draw(home, where(home, Target.any_of(target, *more), **query), route), output)
    if as_json:
        return print_json(result.to_dict())
    click.echo(printable(result.understood) + "\n")
    rows, clock = [], 0.0
    for step, found in zip(result.steps[:count], result.found):
        clock += step.seconds
        told = [percent(found), step.reason] if step.action == "look" else ["", ""]
        rows.append([f"{clock:.0f} s", step.action, step.place, *told])
    print_table([">time", "action", "place", ">found by now", "why"], rows)
    rest = f" --all prints {len(result.steps) - count} more steps." * (count < len(result.steps))
    click.echo(f"\nExpected time: {result.expected_seconds:.0f} s.{rest}")
