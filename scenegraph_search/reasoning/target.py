"""What is looked for, and which things in a home are it."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..errors import Error
from ..knowledge import Knowledge, Meaning, Vocabulary, vocabulary
from ..knowledge.sizes import size_fault
from ..knowledge.typos import read
from ..language import Hint, Match, Request, identify
from ..scene import Node, Tree, schema
from ..scene.tree import ROOM, Ints, Named


@dataclass(frozen=True)
class Target:
    """What is looked for. Wherever a target is taken, its name alone will do; this class says more of it.

    A size that cannot be in metres raises Error.
    """

    word: str  # the words for the thing; a whole request is reduced to those, and `text` keeps the sentence
    size: tuple[float, ...] | None = None  # width, depth and height in metres, in place of the typical size
    particular: bool = False  # whether it is one certain object, which others of its type are not
    others: tuple["Target", ...] = ()  # any of which would do as well
    text: str = field(default="", repr=False)  # the request as it was given
    labels: Knowledge | None = field(default=None, repr=False)  # whose tables declare labels and categories

    def __post_init__(self) -> None:
        if not isinstance(self.word, str):
            raise Error(f"A target is text or an sgs.Target, not {self.word!r:.80}.")
        if not self.text:
            request = Request.parse(self.word)
            alternatives = tuple(Target(word, text=request.text) for word in request.alternatives)
            object.__setattr__(self, "word", request.object)
            object.__setattr__(self, "text", request.text)
            object.__setattr__(self, "others", alternatives + self.others)
        if self.size is not None:
            values, faults = schema.convert(schema.Thing, {"size": self.size})
            if faults:
                raise Error(faults[0][1])
            if fault := size_fault(self.word, values["size"]):
                raise Error(fault)
            object.__setattr__(self, "size", values["size"])

    @staticmethod
    def of(target: "str | Target") -> "Target":
        """`target` itself, or the target of a name or a request. Raises Error for anything else."""
        return target if isinstance(target, Target) else Target(target)

    @staticmethod
    def any_of(first: "str | Target", *others: "str | Target") -> "Target":
        """A target that any of several objects satisfies: the `first` or one of the `others`."""
        head, *rest = (member for target in (first, *others) for member in Target.of(target).members)
        return replace(head, others=tuple(rest))

    @property
    def members(self) -> list["Target"]:
        """Each object that would do, as a target of its own."""
        return [replace(self, others=()), *self.others] if self.others else [self]

    @property
    def kinds(self) -> list["Target"]:
        """Each member as any thing of its kind. That is all that a detector tells of one certain glass, or of mug 2."""
        return [replace(member, word=schema.default_type(member.word), particular=False) for member in self.members]

    @property
    def instances(self) -> float:
        """In how many places a home that has any typically has one."""
        total = 0.0
        for member in self.members:
            kind = vocabulary().kind(read(member.word).type)
            total += kind.instances if kind and not member.particular else 1
        return total

    @property
    def requests(self) -> list[Request]:
        """Each sentence that it was asked for in."""
        return [Request.parse(text) for text in dict.fromkeys(member.text for member in self.members)]

    @property
    def hints(self) -> tuple[Hint, ...]:
        """What its own sentences say of where it is."""
        return tuple(hint for request in self.requests for hint in request.hints)

    @property
    def unused(self) -> list[str]:
        """A note on what its sentences say beside the thing and its place, if anything."""
        ignored = [part for request in self.requests for part in request.ignored]
        return [f"Not used: {', '.join(map(repr, ignored))}."] if ignored else []

    def __str__(self) -> str:
        return " or ".join(request.text for request in self.requests)

    def with_labels(self, knowledge: Knowledge) -> "Target":
        """The target with the labels and categories that the tables of `knowledge`, a snapshot, declare."""
        if not (knowledge.tables or knowledge.blend):
            return self
        return replace(self, labels=knowledge, others=tuple(other.with_labels(knowledge) for other in self.others))

    def match(self, named: Named, holder: bool = False) -> Match:
        """Whether a thing is what is looked for. A red mug is a mug, but a mug only may be the red one.

        Args:
            named: The thing's name and type.
            holder: Whether the thing is a closed container, whose name may say what it is for and not what it is.

        Returns:
            `Match.YES`, `Match.MAYBE` or `Match.NO`.
        """
        best = Match.NO
        for member in self.members:
            if member.text != member.word and schema.fold(member.text) == schema.fold(named.name):
                return Match.YES  # a name such as "cup on saucer" is no sentence
            match = identify(
                member.word, named.name, named.type, holder=holder, particular=member.particular, knowledge=self.labels
            )
            best = max(best, match)
        return best

    def matches(self, node: Node) -> bool:
        """Whether a `node` of a home surely is what is looked for. A room never is."""
        return bool(node.parent) and self.match(Named(node.name, node.type), holder=node.closed) is Match.YES

    def listed(self, tree: Tree, match: Match = Match.YES) -> Ints:
        """The numbers of the nodes of a `tree` that are it or, if `match` is `Match.MAYBE`, that only may be."""
        matches = np.where(tree.depth > ROOM, tree.names.per_node(_match, self, vocabulary()), Match.NO)
        closed = np.flatnonzero(tree.closed & (matches > Match.NO))
        matches[closed] = [self.match(tree.names.values[code], holder=True) for code in tree.names.codes[closed]]
        return np.flatnonzero(matches == match)

    def meaning(self, tree: Tree, knowledge: Knowledge) -> Meaning:
        """How `knowledge` understands its word in the home of a `tree`, which may give an unknown word a type."""
        meaning = knowledge.understand(self.word)
        if meaning.how == "unknown" and len(listed := self.listed(tree)):
            return knowledge.understand(tree.nodes[listed[0]].type)._replace(word=self.word)
        return meaning


def understood_by(knowledge: Knowledge, target: str | Target) -> str:
    """How a target's words are read, where there is no home to read its hints in."""
    target = Target.of(target)
    described = [knowledge.describe(knowledge.understand(member.word)) for member in target.members]
    hints = [f"It is said to be {hint}." for hint in target.hints]
    return " ".join([*described, *hints, *target.unused])


def _match(named: Named, target: Target, _: Vocabulary) -> int:
    return target.match(named)
