import click

from ...simulation import Comparison, recording
from ...simulation.runner import run_design
from ..comparing import Outputs, output_options
from ..paths import InputFile
from ..searching import jobs_option, workers


@click.command("repeat")
@click.argument("record", type=InputFile())
@output_options
@jobs_option
def command(record: str, outputs: Outputs, jobs: int) -> None:
    """Run a comparison again from the RECORD that `compare --record` wrote, and check its episodes."""
    recorded = recording.load(record)
    with workers(jobs) as executor:
        episodes = run_design(recorded.design, executor, progress=True)
    outputs.write(Comparison(episodes, recorded.design))
    recorded.check(episodes)
    click.echo(f"All {len(episodes):,} episodes are as recorded.", err=True)
