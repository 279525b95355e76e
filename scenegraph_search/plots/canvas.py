"""What all pictures share."""

import io
import warnings
from collections.abc import Iterable
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from PIL import Image

from ..errors import Error
from ..files import StrPath, write_atomically

INK, FAINT, ROUTE = "#22272e", "#9aa3ad", "#1560bd"
HEAT = matplotlib.colormaps["YlOrRd"]
# As a decorator or context: a name such as `$x^$` is text, not mathematics.
style = matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none", "font.size": 9, "text.color": INK})


def short(text: str, length: int = 28) -> str:
    return text if len(text) <= length else "…" + text[1 - length :]


def picture_format(path: StrPath, allowed: tuple[str, ...] = ("png", "svg", "pdf")) -> str:
    suffix = Path(path).suffix.lower().lstrip(".")
    if suffix not in allowed:
        raise Error(f"{path}: the name should end in .{' or .'.join(allowed)}.")
    return suffix


@style
def render(figure: Figure, kind: str = "png", dpi: int = 130) -> bytes:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a box is drawn for a letter that the font lacks
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=dpi)
    return buffer.getvalue()


def save(figure: Figure, path: StrPath) -> None:
    write_atomically(path, render(figure, picture_format(path)))


def save_animation(figures: Iterable[Figure], path: StrPath, milliseconds: int = 900) -> None:
    kind = picture_format(path, ("gif",))
    first, *rest = (Image.open(io.BytesIO(render(figure, dpi=80))) for figure in figures)
    first.save(buffer := io.BytesIO(), kind, save_all=True, append_images=rest, duration=milliseconds, loop=0)
    write_atomically(path, buffer.getvalue())
