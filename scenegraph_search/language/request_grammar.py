"""The grammar of requests. It is imported only for a text that is more than a known name."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ..lexicon.vocabulary import vocabulary
from ..lexicon.words import understand
from .hint_grammar import FILLER, NEGATION, TIME, UNSURE, Said, names_place, read_text
from .people import is_person
from .relations import PREPOSITION, STOREY, phrases

MAX_PHRASES = 8  # the verbs, and the articles, after which the words for the thing are sought
NAME_WORDS = 5  # of the longest known name
DETERMINER = "(?:the|an?|some|any|my|our|your|his|her|their|this|that|these|those|another|one)"
ARTICLE = phrases(DETERMINER)
PRONOUN = phrases("it", "them", "one", "some", "any", "that", "this", "those", "these", "they", "something")
# Verbs whose object is the thing. Those that are also nouns count only at the start, or before a noun phrase.
VERB = phrases(
    r"(?:look(?:ing)?|search(?:ing)?|hunt(?:ing)?|check|scan)(?: around| everywhere)? for",
    r"(?:find|fetch|bring|collect|deliver|show|carry|seek)(?:ing)?|locate|get|grab|retrieve|give|take|put|move",
    r"grasp|(?:throw|tidy|clear|clean) (?:away|out|up)|how many|any sign of",
    r"getting|grabbing|taking|track down|what happened to|(?:see|check) (?:if|whether)",
    rf"(?:hand|pass|pick|place|catch|return|buy|spot)(?= (?:me|us|up|over|{DETERMINER})\b)",
    r"where(?:'s|s|'re|'d)?(?: on earth| the hell| the heck)?",
    r"(?:have|has|did) \w+(?: \w+)? (?:seen|see|got)|do (?:we|you|i) (?:still )?have",
    r"(?:is|are) there|there (?:is|are)|there's|(?:can|could|may) (?:i|we) (?:please )?have",
    rf"(?:lost|left|saw)(?= {DETERMINER}\b| \w+'s)|misplaced|mislaid|dropped|forgot|forgotten|had",
    r"needs?|wants?|(?:would|i'd|we'd) (?:like|love)",
    r"(?:what|which)(?:'s| is| are)(?= the \w)|the (?:colou?r|size|weight|location|position|whereabouts) of",
)
# Verbs whose object is a person. A guide and a lead are things too.
ADDRESSING = phrases(
    r"meet|greet|salute|follow|escort|accompany|say (?:hello|hi) to|introduce yourself to",
    rf"(?:guide|lead)(?= {DETERMINER} | \w+ (?:from|to) )",
    r"(?:say|tell|describe)(?: [\w']+){1,6}? (?:to|of)(?= the )",
)
FORBIDDING = re.compile(r"\b(?:don't|do not|never) $", re.IGNORECASE)
# What "something to drink" asks for.
NEEDS = {"drink": "drink", "eat": "food", "read": "reading material", "wear": "clothing", "write with": "writing tool"}
NEED = re.compile(rf"\b(?:something|anything)( \w+)? to ((?a:{'|'.join(NEEDS)}))\b", re.IGNORECASE)
WEAK = phrases(r"need|needs|want|wants|like|love|lost|left|dropped|saw|had|there|what|what's|which")
CARRYING = frozenset(["bring", "take", "carry"])
PUTTING = frozenset(["put", "move", "place", "deliver", "return"])
# "Search the kitchen for my keys"
SEARCHING = re.compile(r"\b(?:search|check|scan|look) (?!for )((?:(?!\b(?:and|then)\b)[^,.;])+?) for (?!me\b)", re.I)
GOING = re.compile(
    r"\b(?:go|move|drive|head|walk|navigate|run|come)(?: back| over| up| down)? (?:to|into|in|near) ", re.I
)
# What may stand between a verb and its object.
BETWEEN = phrases(
    r"me|us|him|up|out|away|back|over|here|down|hold of|please|quickly|slowly|carefully|gently|kindly|also|just|fast",
    r"now|for (?:me|us)|to (?:me|us)|all(?: of)?|is|are|was|were|has|have|did|do|does|can|could|would|might",
    r"(?:i|we|you|he|she|they)(?:'ve)?(?: \w+)?? (?:put|left|leave|keep|keeps|find|get|store|drop|see|saw|have)",
    r"should|will|\w+ (?:put|leave|keep)|there|exactly",
)
# Where the words for the thing end.
END = re.compile(
    r"[,;!?()]|[.:](?!\S)| - |"
    + phrases(
        r"and|but|or|then|so|because|to|towards?|that|that's|which|who|when|while|if",
        r"please|thanks|for (?:me|us|him|her|you)",
        r"i|i'm|i've|i'd|we|you|it|it's|its|they|they're|is|isn't|are|aren't|was|wasn't|were|has|have|must|should|not",
        r"(?:can|could|would|will|do|did)(?= (?:you|i|we|be)\b)|here|there|now|again|anywhere|back$|gone|went|go|be",
        r"quickly|slowly|carefully|fast|asap|away|up|out|located|kept|lying|sitting|standing|hanging(?= (?:on|in)\b)",
        r"(?:left|placed|stored|hidden)(?= (?:on|in|at|by|near|under)\b|\W*$)",
        r"right away|(?:bring|find|get|fetch) \w+",
    ).pattern,
    re.IGNORECASE,
)
POSTURE = re.compile(r"(?:lying|sitting|standing) (?=\w)", re.IGNORECASE)
DOING = re.compile(rf"(?<= )(\w+ing)(?= (?:{DETERMINER}|to|at)\b)", re.IGNORECASE)  # "the man raising his arm"
# After "and", more of one name and no new order: "and white photo", but not "and take it".
MORE_OF_NAME = re.compile(rf"and \w+ (?!(?:it|them|me|us|him|up|to|something|{DETERMINER})\b)\w", re.IGNORECASE)
RECEIVER = re.compile(rf"\bfor ((?:{DETERMINER} )?\w+)(?![\w'])", re.IGNORECASE)
INDIRECT_OBJECT = re.compile(rf"((?:{DETERMINER} )?[\w-]+) (?=(?:the|an?|some|his|her|their|my) \w)", re.IGNORECASE)
# After an order, a sentence may come back to where the thing is.
BACK_TO_THING = re.compile(r"[,.;?!] (?=(?:i|it|it's|they|they're|maybe|try|check|look)\b)", re.IGNORECASE)
GOAL = phrases(r"(?<!next )(?<!close )(?<!near )to(?! the (?:left|right) of)", "into", "onto", "towards?")
# A new order begins: what follows is about where the thing goes, or about something else.
NEXT_ORDER = re.compile(
    r"(?:\b(?:and then|and|then)|[,.;]) (?:please |then |you )*(?:bring|take|put|place|carry|give|deliver|leave|move"
    r"|hand|drop|throw|set|return|use|come|go|tell|turn|switch|open|close|water|wash|clean|pour|store|follow)\b",
    re.IGNORECASE,
)
GREETING = re.compile(
    r"(?:(?:please|hey|hi|ok|okay|(?:robot|quick|sorry|help)(?=,)|is|are|i think|maybe)[, ]+)+", re.IGNORECASE
)
POLITE = phrases(
    r"(?:can|could|would|will) you|do you (?:think|know|mind)|you can|would you mind|please|thanks|thank you|kindly",
    r"hey|hi|hello|ok|okay|robot|sorry|excuse me|for (?:me|us)|to (?:me|us)|tell me|help me|go|and|then|now|to|here",
    r"i|i'm|i've|i'd|we|you|me|am|is|are|was|were|have|has|can't|cannot|can|could|seem|it|them|some|one|be|gone|anywhere",
    r"missing|that|which|quickly|slowly|carefully|back|up|kept|located|need|want|do|any idea|let's|try|so|but|just",
)


class Sentence(NamedTuple):
    things: list[str]  # the one that is asked for, and those that would do as well
    places: list[Said]
    ignored: list[str]
    is_person: bool = False


class _Parts(NamedTuple):
    """A sentence, cut around the words for the thing."""

    before: str
    verb: str
    thing: str
    after: str
    to_someone: bool = False  # it is said whom the thing is for, so no place is its goal
    is_addressed: bool = False  # the verb takes a person, whatever the words for them


def read_sentence(sentence: str) -> Sentence:
    """Split a request into its things, what it says of their place, and the rest."""
    sentence = SEARCHING.sub(_search_as_finding, sentence)
    sentence = NEED.sub(lambda said: f"some{said[1] or ''} {NEEDS[said[2].lower()]}", sentence)
    parts = _find_thing(sentence)
    if parts is None:
        return Sentence([sentence], [], [])
    alternatives, others, after = _further_things(parts.after)
    source, goals = _without_goals(parts._replace(after=after))
    negated = NEGATION.search(re.split(r"[,.;]| but ", parts.before)[-1]) and PREPOSITION.match(source.strip())
    earlier, unread_before = read_text(_earlier(parts.before), bare=False)
    later, unread_after = read_text(f"not {source}" if negated else source, bare=False)
    unused = [part.strip(" ,.;!?") for part in [*unread_before, *others, *unread_after, *goals]]
    ignored = [part for part in unused if re.search(r"\w", POLITE.sub("", VERB.sub("", part)))]
    return Sentence([parts.thing, *alternatives], earlier + later, ignored, parts.is_addressed)


def _search_as_finding(said: re.Match[str]) -> str:
    """Turn "search the kitchen for" into "in the kitchen, find"."""
    if re.fullmatch(r"around|everywhere|again|please|carefully|quickly", said[1]):
        return "find "
    return f"{said[1]}, find " if PREPOSITION.match(said[1]) or STOREY.match(said[1]) else f"at {said[1]}, find "


def _find_thing(sentence: str) -> _Parts | None:
    """The object of the first verb of fetching, else of any verb that has one, else the phrase that opens it."""
    found = list(_objects(VERB, sentence))
    if all(is_person(parts.thing) for parts in found):
        for parts in _objects(ADDRESSING, sentence):
            if is_person(parts.thing) or _may_be_name(parts.thing):
                return parts._replace(is_addressed=True)
    opening = _opening(sentence)
    if opening and (not found or (understand(opening.thing).how != "unknown" and not names_place(opening.thing))):
        found.append(opening)
    return min(found, key=_rank, default=None) or _any_thing(sentence)


def _objects(verbs: re.Pattern[str], sentence: str) -> Iterator[_Parts]:
    """The sentence, cut around the object of each of these verbs that has one."""
    for verb in islice(verbs.finditer(sentence), MAX_PHRASES):
        if _follows_article(sentence, verb.start()):
            continue  # "my left shoe", "the saw"
        start = _skip(sentence, verb.end())
        if thing := _noun_phrase(sentence, start):
            skipped = sentence[verb.end() : start]
            to_someone = bool(skipped.strip()) and not re.fullmatch(r"(?: (?:\w+ly|up|out|back|please))+ ", skipped)
            yield _Parts(sentence[: verb.start()], verb[0], thing, sentence[start + len(thing) :], to_someone)


def _may_be_name(words: str) -> bool:
    return words.isalpha() and (words.istitle() or understand(words).how == "unknown")


def _follows_article(sentence: str, start: int) -> bool:
    earlier, _, rest = sentence[:start].rpartition(" ")
    return not rest and bool(ARTICLE.fullmatch(earlier.rpartition(" ")[2]))


def _any_thing(sentence: str) -> _Parts | None:
    """The first known thing with an article, for a verb that is not one of fetching: "I want to read my book"."""
    for article in islice(ARTICLE.finditer(sentence), MAX_PHRASES):
        thing = _noun_phrase(sentence, article.start())
        if thing and understand(thing).how != "unknown" and not names_place(thing):
            return _Parts(sentence[: article.start()], "", thing, sentence[article.start() + len(thing) :])
    return None


def _rank(parts: _Parts) -> tuple[bool, bool, bool]:
    """The lowest is taken for the thing."""
    is_forbidden = bool(FORBIDDING.search(parts.before))
    is_weak = not parts.verb or bool(WEAK.search(parts.verb))
    return is_person(parts.thing), is_forbidden, is_weak


def _opening(sentence: str) -> _Parts | None:
    greeting = GREETING.match(sentence)
    start = greeting.end() if greeting else 0
    thing = _noun_phrase(sentence, start)
    # An article after the first word shows that this was a verb, or a name that is called.
    if not thing or re.search(rf"(?<! of)(?<! for)(?<! with) (?:me|us|{DETERMINER})\b.", thing, re.IGNORECASE):
        return None
    if VERB.match(thing) and understand(thing).how not in ("exact", "alias"):
        return None
    return _Parts(sentence[:start], "", thing, sentence[start + len(thing) :])


def _skip(sentence: str, start: int) -> int:
    """Where the object of a verb begins: after particles, and after whom it is for."""
    if sentence.startswith(" ", start):
        start += 1
    while (said := BETWEEN.match(sentence, start)) and not _known_name(sentence, start):
        start = said.end() + 1
    said = INDIRECT_OBJECT.match(sentence, start)
    if said and _is_receiver(said[1]):
        return said.end()
    return min(start, len(sentence))


def _is_receiver(words: str) -> bool:
    """Whether the words before an article are a person, or one unknown word that may be a name."""
    if END.search(words) or PREPOSITION.search(words) or words.endswith(("of", "for")):
        return False
    return is_person(words) or (understand(words).how == "unknown" and " " not in words)


def _noun_phrase(sentence: str, start: int) -> str:
    """The words for a thing that begin at `start`; empty if there is a pronoun, a verb or a place."""
    position = start
    while position < len(sentence):
        if name := _known_name(sentence, position):
            position += len(name)
        elif _ends_at(sentence, start, position):
            break
        else:
            position += 1
    thing = sentence[start:position].strip()
    return "" if PRONOUN.fullmatch(thing) or ARTICLE.fullmatch(thing) else thing


def _ends_at(sentence: str, start: int, position: int) -> bool:
    """Whether the words for a thing, which begin at `start`, end before `position`."""
    so_far = sentence[start:position]
    posture = POSTURE.match(sentence, position)
    if posture and (not so_far or ARTICLE.fullmatch(so_far.strip())):
        return bool(PREPOSITION.match(sentence, posture.end()))  # "a standing lamp", but "what is lying on the bed"
    doing = DOING.match(sentence, position)
    if doing and is_person(so_far) and understand(doing[1]).how == "unknown":
        return True
    if position == start and re.match(r"(?:that|this) \w", sentence[position:], re.IGNORECASE):
        return False
    if said := PREPOSITION.match(sentence, position):
        # "The book with the blue cover" is described; "the charger with my laptop" is placed.
        return said[0].lower() != "with" or bool(re.match(r" (?:my|our|his|her|the other)\b", sentence[said.end() :]))
    if (receiver := RECEIVER.match(sentence, position)) and is_person(receiver[1]):
        return True
    if position > start and sentence.startswith(" and ", position - 1):
        # "The black and white photo" is one thing.
        return understand(so_far).how != "unknown" or is_person(so_far) or not MORE_OF_NAME.match(sentence, position)
    return any(pattern.match(sentence, position) for pattern in (END, STOREY, TIME, UNSURE, FILLER))


def _known_name(sentence: str, start: int) -> str:
    """The longest name of several words that begins here, so that "corn on the cob" and "take out" stay whole."""
    is_within_word = start > 0 and sentence[start - 1] != " "
    if is_within_word or (PREPOSITION.match(sentence, start) and not _follows_article(sentence, start)):
        return ""
    words = sentence[start:].split(" ", NAME_WORDS)[:NAME_WORDS]
    for count in range(len(words), 1, -1):
        name = " ".join(words[:count]).rstrip(",.;!?")
        if name.lower() in vocabulary().names or name.lower().removesuffix("s") in vocabulary().names:
            return name
    return ""


def _further_things(after: str) -> tuple[list[str], list[str], str]:
    """The things after "or", those after "and", and the rest."""
    alternatives = []
    others = []
    while said := re.match(r",? (or|and) |, ", after, re.IGNORECASE):
        thing = _noun_phrase(after, said.end())
        is_thing = understand(thing).how != "unknown" or (said[1] and re.match(DETERMINER + " ", thing))
        if not thing or not is_thing or NEXT_ORDER.match(after.lstrip()) or VERB.match(thing) or GOING.match(thing):
            break
        if not said[1] and names_place(thing):
            break
        rest = after[said.end() + len(thing) :]
        if (said[1] or "").lower() == "or" or (not said[1] and re.match(r"(?:, [\w' ]+)*,? or ", rest)):
            alternatives.append(thing)
        else:
            others.append(f"and {thing}")
        after = rest
    return alternatives, others, after


def _without_goals(parts: _Parts) -> tuple[str, list[str]]:
    """What follows the thing, without where it should be taken; and those parts."""
    after = parts.after
    goals = []
    if order := NEXT_ORDER.search(after):
        end = BACK_TO_THING.search(after, order.end())
        goals.append(after[order.start() : end.start() if end else None])
        after = after[: order.start()] + (after[end.start() :] if end else "")
    clause = re.split(r"[,.;?!]| (?:i|it|it's|they|they're|but|because)\b", after, maxsplit=1, flags=re.IGNORECASE)[0]
    start = _goal_start(parts, clause, has_goal=bool(order))
    if start is None:
        return after, goals
    source = re.compile(r" (?:from|off|out of) ", re.IGNORECASE).search(clause, start)
    end_of_goal = source.start() if source else len(clause)
    return after[:start] + after[end_of_goal:], [clause[start:end_of_goal], *goals]


def _goal_start(parts: _Parts, clause: str, has_goal: bool) -> int | None:
    """Where the words for the goal begin. "Put it on the desk" has one, but "get it on the desk" has none."""
    if (receiver := RECEIVER.match(clause, 1)) and is_person(receiver[1]):
        return receiver.start()
    if goal := GOAL.search(clause):
        return goal.start()
    verb = parts.verb.lower()
    is_told = re.search(r"\b(?:i|we|he|she|they|\w+'ve) $", parts.before, re.IGNORECASE)  # "I put it on the desk"
    places = sorted([*PREPOSITION.finditer(clause), *STOREY.finditer(clause)], key=re.Match.start)
    if has_goal or is_told or not places or re.match(r" (?:that|which)\b", clause):
        return None
    has_source = any(re.match(r"from|off|out", said[0], re.IGNORECASE) for said in places)
    if verb in PUTTING:
        goal = places[-1] if has_source else places[0]
        return None if re.match(r"from|off|out", goal[0], re.IGNORECASE) else goal.start()
    if verb not in CARRYING or parts.to_someone or has_source:
        return None
    first = places[0][0].lower()
    leads_away = STOREY.match(first) or (verb != "take" and first not in ("in", "on"))
    return places[0].start() if leads_away else None


def _earlier(before: str) -> str:
    """What precedes the verb. Where the robot is sent first is where the thing is."""
    return re.sub(r"\b(?:and|then|to)\W*$", "", GOING.sub("at ", before), flags=re.IGNORECASE)
