"""Spatial co-occurrence from phrase counts, as in section IV-A.4 of the factor-graph paper."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from ...errors import Error
from ...files import StrPath
from ...lexicon.words import content_words, kind_of, room_type, understand
from ...progress import track
from ...scene import Home, HomeLike, Relation
from ...scene.graph import as_home
from ..learning import items
from ..roles import is_furniture, is_room, type_name
from ..table import Table
from ..tally import Tally
from .client import Client, ServiceError
from .phrases import pair_phrases, place_phrases, spoken
from .sources import Count, Source
from .store import Store

if TYPE_CHECKING:
    import pandas as pd

MAX_PHRASES = 500_000  # six days at a request a second
PRIOR_HITS = 2.0  # a place needs more hits than this to stand out from the object's mean rate
PRIOR_MENTIONS = 100.0  # keeps that mean low where the places themselves are hardly mentioned
PSEUDOCOUNT = 5.0  # hits at which the table commits half of an object's probability
MOST = 0.95  # the rest is for places that were not asked about
FIGURES = ("object", "place", "in", "on", "disjoint")
RelationAndPlace = tuple[Relation, str]


class Figure(NamedTuple):
    """The paper's estimate for a pair: the share of mentions of "in the place" that are about the object, and so on."""

    object: str
    place: str
    inside: float
    on: float
    disjoint: float

    def record(self) -> dict[str, str | float]:
        return dict(zip(FIGURES, self))


class Survey:
    """The objects and the places to count.

    Args:
        objects: Names of objects. By default they are those of the home.
        places: Names of rooms and furniture. By default they are those of the home.
        home: A home, for what is not listed.

    Raises:
        Error: If there is no object or no place, or if they make more than 500,000 phrases.
    """

    def __init__(self, objects: Iterable[str] = (), places: Iterable[str] = (), home: "HomeLike | None" = None) -> None:
        if isinstance(objects, str) or isinstance(places, str):
            raise Error("Give the objects and the places as lists of names.")
        home = None if home is None else as_home(home)
        things = list(objects)
        if home and not things:
            things = sorted({thing for _, thing in items(home)})
        named = [(name, is_room(name)) for name in places]
        if home and not named:
            named = list(_places(home))
        self._spellings: dict[str, str] = {}  # tables have names in lower case, and phrases as people write them
        by_type: dict[str, str] = {}  # two names of one type would give a table two sets of rows for it
        for name in map(self._name, things):
            by_type.setdefault(type_name(name), name)
        self.objects = list(by_type.values())
        self.spots: dict[RelationAndPlace, bool] = {}  # whether each is a room
        for place, room in named:
            name = self._name(place)
            for relation in _relations(name, room):
                self.spots.setdefault((relation, name), room)
        if not self.objects or not self.spots:
            raise Error(f"There are no {'places' if self.objects else 'objects'} to count. Name some.")
        if 4 * len(self.objects) * len(self.spots) > MAX_PHRASES:
            raise Error(f"That is more than the limit of {MAX_PHRASES:,} phrases. Name fewer objects or places.")

    def phrases(self) -> list[str]:
        """All that is to be counted: the places alone, then each object at each place."""
        phrases = [phrase for spot in self.spots for phrase in self.place_phrases(spot)]
        for thing in self.objects:
            for spot in self.spots:
                phrases += self.pair_phrases(thing, spot)
        return phrases

    def place_phrases(self, spot: RelationAndPlace) -> list[str]:
        relation, place = spot
        return place_phrases(relation, self._spellings[place])

    def pair_phrases(self, thing: str, spot: RelationAndPlace) -> list[str]:
        relation, place = spot
        return pair_phrases(self._spellings[thing], relation, self._spellings[place])

    def missing(self, source: Source, store: Store) -> list[str]:
        """The phrases for which a store has no count from a source."""
        known = store.counts(source.corpus)
        return [phrase for phrase in self.phrases() if phrase not in known]

    def _name(self, typed: str) -> str:
        """The name for tables. Its spelling is kept for phrases."""
        spelling = spoken(typed)
        self._spellings.setdefault(spelling.lower(), spelling)
        return spelling.lower()


@dataclass(frozen=True)
class Scrape:
    """The counts of a survey, and what follows from them."""

    survey: Survey
    counts: Mapping[str, Count]
    name: str

    def figures(self) -> list[Figure]:
        """The paper's probabilities of in, on and disjoint for each object and place."""
        figures = []
        for thing in self.survey.objects:
            rates = self._rates(thing, room=True)[0] | self._rates(thing, room=False)[0]
            for place in dict.fromkeys(place for _, place in self.survey.spots):
                inside = rates.get(("in", place), 0.0)
                on = rates.get(("on", place), 0.0)
                scale = max(1, inside + on)
                figures.append(Figure(thing, place, inside / scale, on / scale, max(0, 1 - inside - on)))
        return figures

    def frame(self) -> "pd.DataFrame":
        """The paper's figures as a DataFrame, with the columns object, place, in, on and disjoint."""
        import pandas as pd

        return pd.DataFrame(self.figures(), columns=list(FIGURES))

    def table(self) -> Table:
        """Knowledge to search with: the paper's figures in proportion, over the rooms and over the furniture.

        As they are, they are thousandths, and would leave nearly all probability to be spread evenly.
        An object with no hits gets no rows.
        """
        tally = Tally()
        for thing in self.survey.objects:
            for room in True, False:
                rates, hits = self._rates(thing, room)
                if not hits:
                    continue
                total = sum(rates.values())
                for (relation, place), rate in rates.items():
                    tally.add(thing, relation, place, hits * rate / total, room)
        return tally.table(self.name, PSEUDOCOUNT, MOST)

    def _rates(self, thing: str, room: bool) -> tuple[dict[RelationAndPlace, float], int]:
        """Hits over the place's own mentions, drawn towards their mean by a gamma prior; and the hits in all."""
        spots = [spot for spot, kind in self.survey.spots.items() if kind == room]
        hits = {spot: self._sum(self.survey.pair_phrases(thing, spot)) for spot in spots}
        # Counts can be rough, so that a place may have fewer mentions than hits.
        mentions = {spot: max(hits[spot], self._sum(self.survey.place_phrases(spot))) for spot in spots}
        mean = (sum(hits.values()) + 0.5) / (sum(mentions.values()) + PRIOR_MENTIONS)
        rates = {spot: (hits[spot] + PRIOR_HITS) / (mentions[spot] + PRIOR_HITS / mean) for spot in spots}
        return rates, sum(hits.values())

    def _sum(self, phrases: list[str]) -> int:
        return sum(self.counts[phrase].hits for phrase in phrases)


def scrape(survey: Survey, source: Source | Client, counts: StrPath, progress: bool = False) -> Scrape:
    """Count the phrases of a survey at a web service. Calling it again resumes it.

    Args:
        survey: The objects and the places.
        source: The service, or a `Client` with a pace of your own.
        counts: An SQLite file. Each count is added as it arrives, and those that it holds are not asked for again.
        progress: Whether to show a progress bar.

    Returns:
        The counts, from which `table` makes knowledge.

    Raises:
        ServiceError: If the service gives no count for a phrase.
    """
    client = source if isinstance(source, Client) else Client(source)
    store = Store(counts)
    corpus = client.source.corpus
    phrases = survey.phrases()
    missing = survey.missing(client.source, store)
    with closing(client):
        for done, phrase in enumerate(track(missing, "Counting phrases", show=progress and bool(missing))):
            try:
                store.add(corpus, phrase, client.count(phrase))
            except ServiceError as error:
                if kept := len(phrases) - len(missing) + done:
                    error.args = (f"{error} {kept} of {len(phrases)} counts are in {counts}; run it again to go on.",)
                raise
    known = store.counts(corpus)
    return Scrape(survey, {phrase: known[phrase] for phrase in phrases}, client.source.name)


def _places(home: Home) -> Iterator[tuple[str, bool]]:
    """The types of the rooms, of the furniture, and of whatever else holds something."""
    for path in home.rooms:
        if room := room_type(home.nodes[path].type):
            yield room, True
    for path, node in home.nodes.items():
        if node.parent and content_words(node.type) and (is_furniture(node.type) or node.closed or home.children(path)):
            yield understand(node.type, furniture=True).type, False


def _relations(place: str, room: bool) -> list[Relation]:
    """Nothing is on a kitchen or in a doormat, so those phrases cost no requests."""
    kind = kind_of(place, furniture=True)
    if room or (kind and kind.inside and not kind.top):
        return ["in"]
    return ["on"] if kind and kind.top and not kind.inside else ["in", "on"]
