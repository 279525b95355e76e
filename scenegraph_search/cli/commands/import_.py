"""`import`: convert another tool's scene to an apartment."""

import os

import click

from ...errors import FileError
from ...importers import import_file
from ...progress import waiting
from ...scene import save
from ..output import json_option, print_json, printable

SHOWN_IDS = 3


@click.command("import")
@click.argument("file")
@click.option("-o", "--output", required=True, metavar="APARTMENT", help="The YAML or JSON file to write.")
@click.option("--scene", metavar="NAME", help="Which scene of a file of many, such as kitchens/0.")
@click.option("--labels", metavar="FILE", help="Names for the integer labels of a Spark-DSG graph.")
@click.option("--map", "map_", metavar="FILE", help="A ROS map_server YAML file to attach.")
@click.option("--force", is_flag=True, help="Overwrite the output if it exists.")
@json_option
def command(
    file: str, output: str, scene: str | None, labels: str | None, map_: str | None, force: bool, as_json: bool
) -> None:
    """Convert another tool's scene to an apartment.

    FILE is a ProcTHOR house, AI2-THOR object metadata, a VirtualHome graph, a Spark-DSG graph in JSON or a
    pyrobosim world. Every repair and omission is listed; --json gives all their ids.
    """
    if os.path.exists(output):
        if any(given and os.path.exists(given) and os.path.samefile(given, output) for given in (file, labels, map_)):
            raise FileError.at(output, 0, "This is an input of the import. Write to another file.")
        if not force:
            raise FileError.at(output, 0, "It exists already. Choose another name, or overwrite it with --force.")
    with waiting("Importing"):
        imported = import_file(file, scene, labels, map_)
        save(imported.home, output)
    summary = imported.to_dict()
    if as_json:
        print_json({"output": output, **summary})
        return
    rooms, things = (f"{summary[f'{word}s']} {word}{'s' * (summary[f'{word}s'] != 1)}" for word in ("room", "thing"))
    click.echo(printable(f"Wrote {output}: {rooms} and {things} from {imported.format}."))
    for action, message, ids in sorted(imported.notes, key=lambda note: note.action, reverse=True):
        some = ", ".join(ids[:SHOWN_IDS]) + ", ..." * (len(ids) > SHOWN_IDS)
        click.echo(printable(f"{action:>8} {len(ids):4}  {message} ({some})"))
