"""Knowledge from the AtLocation assertions of a ConceptNet dump."""

import gzip
import json
import math
import os
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from ..errors import FileError
from ..files import StrPath
from ..lexicon.vocabulary import vocabulary
from ..lexicon.words import content_words
from ..progress import track
from ..scene import Relation
from .roles import is_room, sides, type_name
from .table import Table
from .tally import Tally

AT_LOCATION = b"\t/r/AtLocation\t"
BLOCK = 2**20  # bytes read at a time, and the limit of a line
PSEUDOCOUNT = 1.0  # the weight of one person's word: a lone assertion gets a half
PREPOSITION = re.compile(r"\b(in|inside|on|on top of|under|behind|near|next to|outside) \[\[")
STATED: dict[str, Relation] = {"in": "in", "inside": "in", "on": "on", "on top of": "on"}


def is_dump(path: StrPath) -> bool:
    """Whether a file is named or starts as a dump does."""
    if _is_zipped(path):
        return True
    if not Path(path).is_file():  # a pipe can be read only once
        return False
    with open(path, "rb") as file:
        return b"/a/[/r/" in file.read(16)


def read_conceptnet(path: StrPath, progress: bool = False) -> Table:
    """Read `conceptnet-assertions-5.7.0.csv`, gzipped or not, without holding it in memory.

    Only English assertions about places of a home are kept: the dump also has knives in shops and in backs.
    `progress` shows a progress bar. Raises `sgs.Error` if the file is damaged or has no such assertion.
    """
    tally = Tally()
    for line, text in _assertions(path, progress):
        try:
            start, end, weight, sentence = _parse(text)
        except (ValueError, TypeError, KeyError, RecursionError):
            message = "Not a ConceptNet assertion: five columns between tabs, the last a JSON object with a weight."
            raise FileError.at(path, line, message) from None
        if weight > 0 and content_words(start) and (place := _place(end)):
            for relation, share in _relations(end, sentence).items():
                tally.add(type_name(start), relation, place, weight * share, room=is_room(end))
    table = tally.table(Path(path).name, PSEUDOCOUNT)
    if not table.rows:
        raise FileError.at(path, 0, "No English /r/AtLocation assertion names a place in a home. Is this ConceptNet 5?")
    return table


def _is_zipped(path: StrPath) -> bool:
    return Path(path).suffix.lower() == ".gz"


def _assertions(path: StrPath, progress: bool) -> Iterator[tuple[int, bytes]]:
    """The lines that hold an AtLocation assertion, with their numbers."""
    line = 1
    try:
        with open(path, "rb") as raw:
            file = gzip.GzipFile(fileobj=raw) if _is_zipped(path) else raw
            marks = range(BLOCK, os.fstat(raw.fileno()).st_size + BLOCK + 1, BLOCK)
            for mark in track(marks, "Reading ConceptNet", show=progress):
                while raw.tell() < mark and (block := file.read(BLOCK)):
                    rest = file.readline(BLOCK)
                    block += rest
                    if len(rest) == BLOCK:
                        raise FileError.at(path, line + block.count(b"\n"), "A line is longer than the limit of 1 MiB.")
                    if AT_LOCATION in block:  # few blocks have one, and the others need not be split
                        yield from ((n, text) for n, text in enumerate(block.split(b"\n"), line) if AT_LOCATION in text)
                    line += block.count(b"\n")
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise FileError.at(path, 0, f"The gzip file is damaged or cut short ({error}). Download it again.") from None
    except OSError as error:
        raise FileError.at(path, 0, f"Cannot read it: {error.strerror}.") from None


def _parse(text: bytes) -> tuple[str, str, float, str]:
    _, _, start, end, details = text.decode().split("\t")
    facts = json.loads(details)
    weight = float(facts["weight"])
    if not math.isfinite(weight):
        raise ValueError(weight)
    return _english(start), _english(end), weight, str(facts.get("surfaceText"))


def _english(concept: str) -> str:
    """`/c/en/coffee_mug/n` is "coffee mug"; a concept of another language is nothing."""
    return concept.split("/")[3].replace("_", " ") if concept.startswith("/c/en/") else ""


def _place(term: str) -> str | None:
    """The room, furniture or container with just this name: a "river bed" is no bed."""
    known = vocabulary()
    words = content_words(term)
    if is_room(term):
        return known.find_room(words)
    kind = known.kind(known.find(words))
    return kind.name if kind and kind.inside + kind.top else None


def _relations(place: str, sentence: str) -> dict[Relation, float]:
    usual = sides(place)
    said = PREPOSITION.findall(sentence)
    if not said:
        return usual
    if said[-1] not in STATED:
        return {}
    # Many sentences come from a form that said "in" of everything, tables too.
    return {STATED[said[-1]]: 1.0} if STATED[said[-1]] in usual else usual
