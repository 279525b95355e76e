"""The grammar of hints. Its patterns take a while to compile, so it is imported only when there is a text to read."""

import re
from typing import NamedTuple

from ..errors import Error
from ..lexicon.vocabulary import vocabulary
from ..lexicon.words import room_type, understand
from .relations import ARTICLE, CERTAIN, HEDGED, PREPOSITION, RELATION_OF, STOREY, USUAL, phrases, tidy

MAX_CLAUSES = 100
DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
DAYTIME = "(?:morning|afternoon|evening|night)"
EVENT = "(?:breakfast|lunch|dinner|tea|supper|bed)(?: ?time)?"
ENDS = r"(?=\s*$|\s*[,.;!?]| (?:i|we|it|in|on|at|and|but|or|when|this|last|today|yesterday)\b)"
TIME = phrases(
    rf"(?:since |earlier )?(?:(?:on |last )?{DAY}|yesterday|today|tonight)(?: {DAYTIME})?(?! room)",
    rf"(?:since |earlier )?(?:this|last|the other) (?:{DAYTIME}|day|week|weekend|month|year|time)",
    rf"(?:in the|at|during the|at the|over the) (?:{DAYTIME}|noon|midnight|weekend|moment){ENDS}",
    rf"(?:at|after|before|during|over|around|since) {EVENT}{ENDS}",
    r"(?:at|around|about|by) \d{1,2}(?:[:.]\d\d ?(?:[ap]m)?| ?[ap]m| o'clock)",
    r"(?:about |just )?(?:an?|a few|a couple of|half an|some|\d+|two|three|five|ten) \w+ ago",
    r"earlier(?: on)?|recently|just now|right now|as usual|for once|in a hurry|by mistake|by accident|at all",
)
UNSURE = phrases(
    r"(?:i'm |i am )?not (?:quite |really |too |totally |entirely )?(?:sure|certain)(?: if| whether)?",
    r"(?:i )?(?:don't|do not|can't|cannot) (?:know|remember|recall)(?: if| whether)?",
    r"maybe|perhaps|possibly|might|may(?= be| have)|could(?= be| have)|i guess|i suppose|i wonder if",
)
SURE = phrases(
    r"definitely|certainly|surely|for sure|for certain|(?:i'm |i am )(?:quite |absolutely )?(?:sure|certain|positive)",
    r"i know",
)
FILLER = phrases(
    r"i (?:think|believe|reckon|expect|bet|suspect|feel)|(?:i'm |i am )?(?:pretty|fairly) (?:sure|certain)",
    r"if i'm not (?:mistaken|wrong)|if i (?:remember|recall)(?: correctly| rightly| right)?|as far as i know",
    r"no (?:doubt|idea|clue)|why not|why don't you|isn't it|aren't they",
    r"(?:we're|i'm|we are|i am|run|ran) out of \w+|(?:with|on) (?:me|us)",
    r"probably|most likely|usually|normally|always|often",
    r"somewhere|someplace|or so|or something|either|please|thanks|thank you|for me|of course|at least|at home",
    r"right(?= (?:next|by|beside|behind|under|in|on|near|at)\b)|(?:over|up|down|out|back)(?= (?:in|on|by|at)\b)",
)
BREAK = re.compile(
    r"[;!?()\N{EM DASH}]|[,.:](?!\S)|,(?!\d)| - "
    r"|(?<!anywhere)(?<!everywhere) (?:but|though|although|so|then|however|otherwise) "
    r"| (?=(?:when|while|since|before|after|because|until|unless|rather than|instead of) )"
    r"| and (?=(?:i|we|it|its|it's|they|they're|he|she|not|then|also|now|the|my|in|on|near|under|by|next)\b)",
    re.IGNORECASE,
)
CONTRAST = re.compile(r"\b(?:not|rather|instead|except) ", re.IGNORECASE)  # opens a clause without any break
SUBORDINATE = phrases("when", "while", "since", "before", "after", "because", "until", "unless")
NEGATION = phrases(
    r"not|\w+n't|isnt|wasnt|arent|dont|didnt|cant|wont|cannot|never|nowhere|neither|nothing|none|doubt|unlikely",
    r"no (?:way|need|longer|chance|sign|luck|point|use)|except|(?:anywhere|everywhere) but|other than|apart from",
    r"rather than|instead of|outside(?= \w)(?! (?:in|on|by|near|at|under)\b)|skip|ignore|avoid|exclude",
    r"forget(?! (?:it|them))|rule out|ruled out|empty$|stay out|keep out",
)
AWAY = phrases(r"(?:gone|missing|disappeared|vanished|far|away) from")
SEARCHED = phrases("looked", "checked", "searched", "tried", "been through", "emptied")
# What was left out of a search is where to look.
ALL_BUT = phrases(r"(?:looked|checked|searched|tried) everywhere,? (?:but|except(?: for)?|apart from|other than)")
UNSEARCHED = phrases(
    r"(?:not|never|\w+n't)(?: yet| been| even)* (?:looked|checked|searched|tried)",
    r"did(?:n't| not) (?:look|check|search|try)",
)
MOVED = phrases("took", "taken", "moved", "brought", "carried", "removed", "went", "returned")
THERE = phrases("there", "any ?more", "gone", "no luck", "nothing", "no sign", r"^\s*no(?:pe)?\s*$")
# Where the words for a place end.
TAIL = phrases(
    r"i|i'm|i've|we|you|he|she|it|it's|they|they're|is|isn't|was|wasn't|are|aren't|were|has|had|have|that|which|where",
    r"if|not|already|again|too|yet|first$|now|there|last$|any ?more|rather|instead|except|checked|searched|with no",
)
# What may stand before a place that has no preposition.
LEAD = phrases(
    r"i|i've|we|we've|you|it|it's|its|they|they're|is|was|are|were|be|have|had|has|left|put|saw|seen|already|also",
    r"try|check|search|look|go|to|just|only|should|must|can|do|think|bother|about|how|what|and|or|of|well|oh|no",
    NEGATION.pattern,
    SEARCHED.pattern,
)
CONFIDENCE = re.compile(r"[\s,:@]{1,4}(\d+(?:\.\d+)?) ?%$|[,:@] ?(\d*\.\d+|\d+)$| ([01]?\.\d+)$")


class Said(NamedTuple):
    """What one clause says of a place."""

    relation: str
    subject: str
    negated: bool
    confidence: float


def read_text(text: str, bare: bool) -> tuple[list[Said], list[str]]:
    """What a text says of places, and its other parts.

    With `bare`, words without a preposition are taken for a place even if the vocabulary does not know them.
    """
    text = ALL_BUT.sub("try", tidy(text))
    stated = None
    if end := CONFIDENCE.search(text):
        stated = float(end[1]) / 100 if end[1] else float(end[2] or end[3])
        text = text[: end.start()]
    reader = _Reader(bare)
    for clause in _clauses(text):
        reader.read(clause)
    hints = [hint if stated is None else hint._replace(confidence=stated) for hint in reader.hints]
    return hints, reader.ignored


def _clauses(text: str) -> list[str]:
    """Clauses, with a list such as "in the hall, the study or the den" kept together."""
    text = re.sub(r"\b(between [^,.;]+?) and ", r"\1 or ", text, flags=re.IGNORECASE)
    parts = [part.strip() for part in BREAK.split(text) if part.strip()]
    if len(parts) + len(CONTRAST.findall(text)) > MAX_CLAUSES:
        raise Error(f"The text has more than the limit of {MAX_CLAUSES} clauses. Give it as several hints.")
    clauses: list[str] = []
    for part in parts:
        is_last = re.match(r"n?or ", part, re.IGNORECASE)
        if clauses and (is_last or _continues_list(part, text)):
            clauses[-1] += f" {part}" if is_last else f", {part}"
        else:
            clauses.append(part)
    return clauses


def _continues_list(part: str, text: str) -> bool:
    if PREPOSITION.match(part) or LEAD.match(part) or UNSURE.match(part) or FILLER.match(part):
        return False
    _, comma, rest = text.partition(f", {part}")
    return bool(comma and (re.search(r" n?or ", part) or re.match(r"(?:, [\w' ]+)*,? n?or ", rest)))


class _Reader:
    """Reads clause after clause, since one may take back the last: "it was on the desk, but it is not there now"."""

    def __init__(self, bare: bool) -> None:
        self.bare = bare
        self.hints: list[Said] = []
        self.ignored: list[str] = []
        self.pending: float | None = None  # a hedge that stood in a clause of its own, before any place

    def read(self, clause: str) -> None:
        confidence = _confidence(clause)
        text = clause
        for pattern in UNSURE, FILLER, SURE, TIME:
            text = pattern.sub(" ", text)
        text = tidy(text)
        if not text:
            self._hedge(confidence)
            return
        is_aside = self.hints and SUBORDINATE.match(text)
        if is_aside or not (self._place(text, confidence) or self._take_back(text)):
            self.ignored.append(clause)

    def _hedge(self, confidence: float | None) -> None:
        if self.hints and confidence:
            self.hints[-1] = self.hints[-1]._replace(confidence=confidence)
        else:
            self.pending = confidence

    def _take_back(self, text: str) -> bool:
        denies = NEGATION.search(text) or SEARCHED.search(text) or text.lower() in ("no", "nope")
        if not (self.hints and denies and (THERE.search(text) or SEARCHED.search(text))):
            return False
        if UNSEARCHED.search(text):
            return False  # "I have not looked there"
        self.hints[-1] = self.hints[-1]._replace(negated=True)
        return True

    def _place(self, text: str, confidence: float | None) -> bool:
        """Read a clause as a hint. Returns whether it is one."""
        lead, relation, rest = _cut(text)
        moved = MOVED.search(text)
        if moved and moved.start() <= len(lead) and not NEGATION.search(lead):
            return self._moved(text, confidence)
        end = TAIL.search(rest)
        subject = ARTICLE.sub("", rest[: end.start()] if end else rest).strip(' ,"')
        tail = rest[end.start() :] if end else ""
        if not re.search(r"\w", subject) or subject.lower() in ("them", "here", "the", "me", "everywhere"):
            return False
        if relation is None and not (names_place(subject) or (self.bare and not self.hints)):
            return False
        # What follows "not" or "which" in the tail is said of something else.
        said = lead if re.match(r"(not|that|which|where|if|rather|instead|except) \w", tail) else f"{lead} {tail}"
        negations = len(NEGATION.findall(said.strip())) + len(AWAY.findall(text))
        if negations > 1 or UNSEARCHED.search(said):
            return False  # "I have not looked in the hall" says nothing either way
        negated = bool(negations or SEARCHED.search(said))
        if relation is None and not lead and not confidence and self.hints and self.hints[-1].negated:
            return False  # in "not the hall, the study" it may be either
        self._add(relation or "at", subject, negated, confidence)
        if CONTRAST.match(tail):
            self.read(tail)
        return True

    def _moved(self, text: str, confidence: float | None) -> bool:
        """Read "I took it from the hall to the study", after which it is no longer where it was."""
        goal = re.search(r"\b(?:(?:to|into|onto) (.+)|(upstairs|downstairs))", text, re.IGNORECASE)
        if goal:
            self.hints = [hint for hint in self.hints if hint.negated]
            return self._place(f"at {re.split(' from ', goal[1] or goal[2])[0]}", confidence)
        source = re.search(r"\b(?:from|out of|off) (.+)", text, re.IGNORECASE)
        return self._place(f"not at {source[1]}" if source else MOVED.sub("had", text), confidence)

    def _add(self, relation: str, subject: str, negated: bool, confidence: float | None) -> None:
        self.hints.append(Said(relation, subject, negated, confidence or self.pending or USUAL))
        self.pending = None


def _confidence(clause: str) -> float | None:
    """What the wording says, if anything."""
    if UNSURE.search(clause):
        return HEDGED
    return CERTAIN if SURE.search(clause) else None


def _cut(text: str) -> tuple[str, str | None, str]:
    """The words before a place, its relation if one is said, and all from the place on."""
    start = 0
    while lead := LEAD.match(text, start):
        start = lead.end() + 1
    said = PREPOSITION.search(text)
    storey = STOREY.search(text)
    if storey and (not said or storey.start() < said.start()):
        return text[: storey.start()], "at", text[storey.start() :]
    # In "the desk in the study" the place starts before its preposition.
    is_doing = re.search(r"\b(?:was|were) $", text[:start]) and re.match(r"\w+ing ", text[start:])
    opens_with_place = said and not is_doing and names_place(text[start : said.start()])
    if not said or (opens_with_place and not TAIL.search(text, start)):
        return text[:start], None, text[start:]
    return text[: said.start()], RELATION_OF[said[0].lower()], text[said.end() :].strip()


def names_place(words: str) -> bool:
    """Whether the vocabulary knows the words as a room or as furniture."""
    meaning = understand(words, furniture=True)
    return bool(room_type(words)) or (meaning.how != "modifier" and vocabulary().is_furniture(meaning.type))
