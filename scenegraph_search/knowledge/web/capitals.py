"""Where running text has capitals. infini-gram counts exact tokens, and few people write "on the tv stand"."""

import re

from ...lexicon.spelling import HUMP
from ...lexicon.vocabulary import vocabulary, word_cache

OPERATORS = frozenset(["and", "or", "not"])  # in capitals, these would change a service's query
# The abbreviations, proper names and brands among the vocabulary's names. Those that are also common words
# (apple, dawn, sprite), or have become such (thermos, hoover), are left out.
SPELLINGS = """
    3D, AA, AAA, AC, AV, BBQ, CCTV, CD, COVID, CPAP, DIY, DSLR, DVD, HDMI, ID, LED, LP, MP3, PC, PJs, RC, SD, SIM, SSD,
    TV, USB, VCR, VHS, VR, WC, WD-40, Wi-Fi, Blu-ray, T-shirt, vitamin B, vitamin C, vitamin D,
    Allen, American, Bible, Brussels, Christmas, Danish, Dutch, Easter, Emmental, Epsom, Erlenmeyer, French, Gouda,
    Halloween, Parmesan, Phillips, Quran, Rubik's, lazy Susan, Swiss, Swiss Army, Welsh, Worcestershire, Xmas,
    7UP, Advil, AirPod, Alexa, Amazon, Amazon Echo, Apple TV, Apple Watch, Arduino, Band-Aid, Barbie, Bluetooth, Brita,
    Cheerios, Cheez-It, Chromebook, Chromecast, Clorox, Coca-Cola, Coke, Colgate, Crocs, Dettol, Doritos, Dremel, Duplo,
    Dyson, Eames, EpiPen, Ethernet, Fanta, Febreze, Fitbit, Frisbee, Gatorade, Google, Google Home, GoPro, Haribo, iMac,
    iPad, iPhone, iPod, Jenga, K-Cup, Kallax, Keurig, Kindle, KitchenAid, KitKat, Kleenex, Lego, Listerine, Lysol,
    MacBook, Marmite, Monopoly, Nerf, Nescafe, Nespresso, Nintendo, Nintendo Switch, Nivea, Nurofen, Nutella, Oreo,
    Pampers, Pepsi, Play-Doh, PlayStation, Pokemon, Polaroid, Post-it, Pringles, Purell, Q-tip, Raspberry Pi, Roku,
    Roomba, Scrabble, Sharpie, Skittles, Slinky, Snickers, SodaStream, Swiffer, Tabasco, Tipp-Ex, Tums, Tupperware,
    Tylenol, Uno, Vaseline, Vegemite, Velcro, Vicks, Wii, Windex, Xbox, Ziploc
"""
SHORTEST_FIRST = sorted((spelling.strip() for spelling in SPELLINGS.split(",")), key=len)


def capitalize(text: str, typed: list[str]) -> str:
    """Give lower-case text its usual capitals. Words that we do not know follow the words that were `typed`.

    >>> capitalize("tv stand", ["Tv", "STAND"]), capitalize("gps unit", ["GPS", "Unit"])
    ('TV stand', 'GPS unit')
    """
    for spelling in [*_deliberate(typed), *SHORTEST_FIRST]:  # a later one corrects an earlier one
        parts = re.split(r"[- ]", HUMP.sub(" ", spelling))
        pattern = "[- ]?".join(map(re.escape, parts))
        text = re.sub(rf"(?<![\w']){pattern}(?=s?\b)", spelling, text, flags=re.IGNORECASE)
    return text


def _deliberate(words: list[str]) -> list[str]:
    """The words whose capitals are their own, and are not those of a label such as `Old_Mug` or `OLD MUG`."""
    if len(words) > 1 and all(word.isupper() for word in words):
        return []
    has_lower_case_word = any(word.islower() for word in words)
    deliberate = []
    for position, word in enumerate(words):
        if word.lower() in _common_words() or word.lower().removesuffix("s") in _common_words():
            continue
        abbreviation = word.removesuffix("s").isupper()
        proper_name = word.istitle() and position > 0 and has_lower_case_word
        if abbreviation or proper_name:
            deliberate.append(word)
    return deliberate


@word_cache
def _common_words() -> frozenset[str]:
    names = [*vocabulary().names, *vocabulary().room_names]
    return OPERATORS.union(word for name in names for word in name.split())
