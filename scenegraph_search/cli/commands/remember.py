import click

from ...memory import Memory
from ...scene import RELATIONS, load
from ..output import json_option, print_json, printable


@click.command("remember")
@click.argument("file")
@click.argument("name", metavar="OBJECT")
@click.argument("place")
@click.option("--memory", required=True, metavar="FILE", help="The household's memory. It is made if need be.")
@click.option("--relation", type=click.Choice(RELATIONS, case_sensitive=False), help="[default: the usual one]")
@click.option("--when", metavar="TIME", help="Such as '2025-03-31 18:30'.  [default: now]")
@click.option("--missed", is_flag=True, help="It was looked for there, and not found.")
@json_option
def command(
    file: str, name: str, place: str, memory: str, relation: str | None, when: str | None, missed: bool, as_json: bool
) -> None:
    """Remember that OBJECT was seen in or on PLACE."""
    stored = Memory(memory).remember(load(file), name, place, relation, when, not missed)
    if as_json:
        print_json(stored.to_dict())
    else:
        click.echo(printable(f"Remembered: {stored.object} {'not ' * missed}{stored.relation or 'at'} {stored.place}."))
