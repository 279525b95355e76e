"""A household's memory as it was at one time."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..knowledge import typos

if TYPE_CHECKING:
    from ..memory import Memory
    from ..memory.store import Recollection


@dataclass(frozen=True, eq=False)
class Recall:
    """It is read once for each word, so that later writes do not disturb a search."""

    memory: "Memory"
    now: float  # Unix seconds
    until: float  # the time of the latest row that counts
    read: dict[str, "Recollection"] = field(default_factory=dict)

    def about(self, word: str) -> "Recollection":
        if word not in self.read:
            self.read[word] = self.memory.recall(typos.read(word).read_as or word, self.until)
        return self.read[word]
