"""A home's problems and notes, with what the page needs to show them in place and to mend them."""

import re
from typing import Any

from ...scene import Home
from ...scene.schema import default_type
from .wording import split_suggestion

QUOTED = re.compile(r"""(?<!\w)(['"])(.+?)\1""")


def problem(message: str, line: int) -> dict[str, Any]:
    """If it offers a word, `wrong` is the one in the text that this would replace."""
    rest, meant = split_suggestion(message)
    if meant and (quoted := _quoted(rest)):
        return {"line": line, "message": rest, "wrong": quoted[0], "meant": meant}
    return {"line": line, "message": message}


def note(message: str, home: Home) -> dict[str, Any]:
    """A note has the `places` that it is about. If it offers a type, `mend` is the edit that gives it."""
    rest, meant = split_suggestion(message)
    quoted = _quoted(rest)
    places = [words for words in quoted if words in home.nodes]
    misspelt = next((path for path in reversed(places) if home.nodes[path].type == quoted[0]), None)
    if not (meant and misspelt):
        return {"message": message, "places": places}
    node = home.nodes[misspelt]
    if node.type == default_type(node.name):
        mend = {"edit": "rename", "name": meant + node.name.removeprefix(node.type)}
    else:
        mend = {"edit": "describe", "type": meant}
    return {"message": rest, "places": [misspelt], "meant": meant, "mend": mend | {"place": misspelt}}


def _quoted(message: str) -> list[str]:
    return [found[2] for found in QUOTED.finditer(message)]
