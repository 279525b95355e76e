from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ...errors import FileError
from ...files import read_text
from ...knowledge import Knowledge
from ...overwriting import OutputGuard, guarded_by
from ...scene import bundled_apartments, load
from ...search import Robot
from ..options import home_argument, knowledge_options, memory_option
from ..searching import robot_option


@click.command("serve")
@home_argument
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 takes a free one.")
@click.option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs a token.")
@click.option("--token", envvar="SCENEGRAPH_SEARCH_TOKEN", show_envvar=True, help="A secret that clients must send.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Another name by which clients know it.")
@click.option("--state", type=click.Path(file_okay=False), metavar="FOLDER", help="Keep sessions here, over restarts.")
@memory_option
@robot_option("--robot", "The robot's profile, for requests that bring none.")
@knowledge_options
def command(file: str, knowledge: Knowledge, memory: str | None, robot: Robot | None, **options: Any) -> None:
    """Offer queries, plans and searches over HTTP, with a page to try them in."""
    from ...server import Server, Service

    home, text = load(file), None
    with suppress(FileError):  # the page then edits the home as we would write it
        text = read_text(file if Path(file).is_file() else bundled_apartments().get(file, ""))
    server = Server(Service(home, knowledge, memory, robot, text), **options)
    click.echo(f"Serving at {server.url} (Ctrl-C stops it)", err=True)
    with suppress(KeyboardInterrupt), guarded_by(OutputGuard()):  # a session's file is replaced at each report
        server.run()
