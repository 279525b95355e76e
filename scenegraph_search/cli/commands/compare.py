from pathlib import Path
from typing import Any

import click

from ...files import write_atomically
from ...scene import load
from ...search import STRATEGIES
from ...simulation import compare
from ...tables import to_csv
from ..options import knowledge_options
from ..output import json_option, percent, print_json, print_table
from ..paths import HomeFile, OutputFile, PictureFile
from ..searching import jobs_option, seed_option, workers, world_options

RESULT_COLUMNS = {b"strategy", b"success", b"seconds", b"metres", b"spl"}  # of the means and of the episodes alike
MAX_HEADER = 10_000  # bytes


def _is_result(path: Path) -> bool:
    with open(path, "rb") as file:
        return RESULT_COLUMNS.issubset(file.readline(MAX_HEADER).strip().split(b","))


@click.command("compare")
@click.argument("files", nargs=-1, required=True, type=HomeFile(), metavar="FILE...")
@click.option("--strategy", "strategies", multiple=True, type=click.Choice(list(STRATEGIES)), help="[default: all]")
@click.option("--target", "targets", multiple=True, help="What to hide.  [default: each type of item in turn]")
@click.option("--trials", type=click.IntRange(1), help="Trials in each home.  [default: one for each target]")
@world_options
@knowledge_options
@click.option("--wrong-knowledge", is_flag=True, help="Give each target the habits of another object.")
@click.option("--csv", type=OutputFile(_is_result), help="Write the result as CSV.")
@click.option("--episodes", is_flag=True, help="Put every episode in the CSV or JSON, instead of the means.")
@click.option("-o", "--output", type=PictureFile(), metavar="PICTURE", help="Draw the result.")
@jobs_option
@seed_option
@json_option
def command(
    files: list[str],
    strategies: list[str],
    simulation: dict[str, Any],
    csv: Path | None,
    episodes: bool,
    output: Path | None,
    jobs: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Run strategies on the same trials, in homes where each FILE is the truth."""
    homes, names = [load(file) for file in files], dict.fromkeys(strategies or STRATEGIES)
    with workers(jobs) as executor:
        result = compare(homes, names, executor=executor, progress=True, **simulation, **options)
    records = result.episodes if episodes else result.records()
    if as_json:
        print_json(records)
    else:
        _print(result.records())
    if csv:
        write_atomically(csv, to_csv(list(records[0]), records))
    if output:
        from ...plots import canvas
        from ...plots.comparison import draw

        canvas.save(draw(result), output)


def _print(records: list[dict[str, Any]]) -> None:
    def difference(record: dict[str, Any], key: str) -> str:
        margin = f" ± {record[f'{key}_margin']:.1f}" if record["trials"] > 1 else ""
        return f"{record[f'{key}_difference']:+.1f}{margin}" if record is not records[0] else ""

    rows = []
    for r in records:
        times = f"{r['seconds']:.1f}", difference(r, "seconds"), f"{r['metres']:.1f}"
        rows.append([r["strategy"], percent(r["success"]), *times, f"{r['spl']:.2f}", f"{r['opens_over_optimal']:.2f}"])
    print_table(["strategy", ">success", ">seconds", ">difference", ">metres", ">SPL", ">opens/optimal"], rows)
    click.echo(
        f"\n{records[0]['trials']} trials each. Differences are paired against the first row, with 95% intervals."
    )
