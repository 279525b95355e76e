"""What is looked for, and which things in a home are it."""

from dataclasses import dataclass, replace

import numpy as np

from ..errors import Error
from ..knowledge import Knowledge, Meaning, Vocabulary, understand, vocabulary
from ..knowledge.sizes import size_fault
from ..knowledge.spelling import forms, split
from ..knowledge.vocabulary import word_cache
from ..knowledge.words import content_words
from ..scene import Node, Tree, schema
from ..scene.tree import ROOM, Ints, Named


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
            if fault := size_fault(self.word, values["size"]):
                raise Error(fault)
            object.__setattr__(self, "size", values["size"])

    @staticmethod
    def of(target: "str | Target") -> "Target":
        if not isinstance(target, str | Target):
            raise Error(f"A target is text or an sgs.Target, not {target!r:.80}.")
        return Target(target) if isinstance(target, str) else target

    @staticmethod
    def any_of(first: "str | Target", *others: "str | Target") -> "Target":
        """Whichever of several objects is found first."""
        head, *rest = (member for target in (first, *others) for member in Target.of(target).members)
        return replace(head, others=tuple(rest))

    @property
    def members(self) -> list["Target"]:
        return [replace(self, others=()), *self.others] if self.others else [self]

    @property
    def instances(self) -> float:
        """In how many places a home that has any typically has one."""
        total = 0.0
        for member in self.members:
            kind = vocabulary().kind(understand(member.word).type)
            total += kind.instances if kind and not member.particular else 1
        return total

    def __str__(self) -> str:
        return " or ".join(member.word for member in self.members)

    def matches(self, node: Node) -> bool:
        """Whether a thing is what is looked for. A red mug is a mug, but a mug need not be the red one."""
        return bool(node.parent) and self.is_named(Named(node.name, node.type))

    def is_named(self, named: Named) -> bool:
        return any(_matches(member.word, member.particular, named.name, named.type) for member in self.members)

    def listed(self, tree: Tree) -> Ints:
        """The nodes that are what is looked for."""
        return np.flatnonzero(tree.names.per_node(_is_named, self, vocabulary()) & (tree.depth > ROOM))

    def meaning(self, tree: Tree, knowledge: Knowledge) -> Meaning:
        """How its word is understood in one home, whose file may say what an "old pine thing" is."""
        meaning = knowledge.understand(self.word)
        if meaning.how == "unknown" and len(listed := self.listed(tree)):
            return knowledge.understand(tree.nodes[listed[0]].type)._replace(word=self.word)
        return meaning


def _is_named(named: Named, target: Target, _: Vocabulary) -> bool:
    return target.is_named(named)


@word_cache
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
