"""What is looked for, and which things in a home are it."""

from dataclasses import dataclass, replace
from functools import lru_cache

from ..errors import Error
from ..knowledge import understand, vocabulary
from ..knowledge.spelling import forms, split
from ..knowledge.words import content_words
from ..scene import Node, schema


@dataclass(frozen=True)
class Target:
    """Any object that `word` names or, if `particular`, one certain object that others of its type are not.

    `size` is [width, depth, height] in metres, and replaces the typical size.
    """

    word: str
    size: tuple[float, ...] | None = None
    particular: bool = False
    others: tuple["Target", ...] = ()  # any of which would do as well

    def __post_init__(self) -> None:
        if self.size is not None:
            values, faults = schema.convert(schema.Thing, {"size": self.size})
            if faults:
                raise Error(faults[0][1])
            object.__setattr__(self, "size", values["size"])

    @staticmethod
    def of(target: "str | Target") -> "Target":
        return Target(target) if isinstance(target, str) else target

    @staticmethod
    def any_of(first: "str | Target", *others: "str | Target") -> "Target":
        """Whichever of several objects is found first."""
        head, *rest = (member for target in (first, *others) for member in Target.of(target).members)
        return replace(head, others=tuple(rest))

    @property
    def members(self) -> list["Target"]:
        return [replace(self, others=()), *self.others]

    @property
    def instances(self) -> float:
        """In how many places a home that has any typically has one."""
        kinds = ((member.particular, vocabulary().kind(understand(member.word).type)) for member in self.members)
        return sum(kind.instances if kind and not particular else 1 for particular, kind in kinds)

    def __str__(self) -> str:
        return " or ".join(member.word for member in self.members)

    def matches(self, node: Node) -> bool:
        """Whether a thing is what is looked for. A red mug is a mug, but a mug need not be the red one."""
        own = bool(node.parent) and _matches(self.word, self.particular, node.name, node.type)
        return own or (bool(self.others) and any(other.matches(node) for other in self.others))


@lru_cache(maxsize=2**16)
def _matches(word: str, particular: bool, name: str, kind: str) -> bool:
    words = content_words(word)
    if "".join(split(word)) == "".join(split(name)):
        return not particular or vocabulary().find(split(word)) is None  # a bare type names no certain one
    if particular or split(word)[-1:] != words[-1:]:  # a number picks one instance
        return False
    if "".join(content_words(kind)) in forms(words):
        return True
    wanted, found = understand(word), understand(kind)
    if wanted.how == "unknown" or found.how == "unknown":
        return wanted.how == found.how and content_words(kind)[-len(words) :] == words
    if wanted.type == found.type:
        plain = wanted.how == "exact" or (wanted.how, found.how) == ("alias", "exact")
        return plain or set(words) <= {*split(name), *split(kind)}
    return wanted.how in ("exact", "alias") and vocabulary().is_member(found.type, wanted.type)
