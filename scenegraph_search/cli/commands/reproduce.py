from collections.abc import Callable
from typing import Any

import click

from ..output import json_option, percent, print_json, print_table
from ..searching import jobs_option, seed_option, workers


@click.group("reproduce")
def command() -> None:
    """Run a paper's experiments, and put our figures beside its own."""


def experiment(trials: int) -> Callable[[Callable[..., None]], click.Command]:
    def register(function: Callable[..., None]) -> click.Command:
        count = click.option("--trials", type=click.IntRange(1), default=trials, help="For each method.")
        return command.command()(count(seed_option(jobs_option(json_option(function)))))

    return register


def run(reproduce: Callable[..., list[dict[str, Any]]], trials: int, seed: int, jobs: int) -> list[dict[str, Any]]:
    with workers(jobs) as executor:
        return reproduce(trials, seed, executor, progress=True)


@experiment(trials=30)
def propagation(as_json: bool, **options: Any) -> None:
    """Greedy against propagation, with and without a map."""
    from ...experiments.propagation_paper import reproduce

    records = run(reproduce, **options)
    if as_json:
        return print_json(records)
    rows = []
    for greedy, ours in zip(records[::2], records[1::2]):
        opens = [greedy["opens_over_optimal"], ours["opens_over_optimal"], ours["opens"] / greedy["opens"]]
        rows.append([ours["scenario"], "yes" if ours["map"] else "no", *(f"{n:.2f}" for n in opens), ours["paper"]])
    print_table(["scenario", "map", ">greedy", ">propagation", ">ratio", "the paper says"], rows)
    click.echo("\nFigures are opens over the fewest possible.")


@experiment(trials=720)
def masks(as_json: bool, **options: Any) -> None:
    """Relation masks: the six methods of Table 2, and the planner."""
    from ...experiments.masks_paper import reproduce

    records = run(reproduce, **options)
    if as_json:
        return print_json(records)
    print_table(["method", *RATES], [[r["method"], *_rates(r)] for r in records])


@experiment(trials=200)
def desks(as_json: bool, **options: Any) -> None:
    """Desk mixtures: Table 6 with the planner, and the landmark scores of Table 4."""
    from ...experiments.desks_paper import landmark_scores, reproduce

    records = run(reproduce, **options)
    if as_json:
        return print_json(records)
    rows = [
        [r["camera"], r["method"], *_rates(r), r["paper_seconds"] or "", f"{r['poses']:.1f}", r["paper_poses"] or ""]
        for r in records
    ]
    print_table(["camera", "method", *RATES, ">paper", ">poses", ">paper"], rows)
    click.echo()
    keys = [prefix + key for key in ("entropy", "presence", "score") for prefix in ("", "paper_")]
    rows = [[r["landmark"], *(f"{r[key]:.3g}" for key in keys)] for r in landmark_scores(options["seed"])]
    print_table(["landmark", ">entropy", ">paper", ">presence", ">paper", ">score", ">paper"], rows)


RATES = ">found", ">95% interval", ">paper", ">seconds"


def _rates(record: dict[str, Any]) -> list[str]:
    paper = "" if record["paper"] is None else percent(record["paper"])
    return [
        percent(record["success"]),
        " to ".join(map(percent, record["interval"])),
        paper,
        f"{record['seconds']:.1f}",
    ]
