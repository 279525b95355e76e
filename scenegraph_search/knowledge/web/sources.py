"""Services that count phrases. Each says how to ask, and how to read the reply; none does any sending."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple
from urllib.parse import urlsplit

from ...errors import Error


class Count(NamedTuple):
    hits: int
    approximate: bool = False


class ReplyError(Exception):
    """A reply that holds no count. It is `passing` if asking again may help."""

    def __init__(self, message: object, passing: bool = False) -> None:
        super().__init__(message)
        self.passing = passing


@dataclass(frozen=True, kw_only=True)
class Source(ABC):
    """To add a service, give its `name`, `address` and `interval`, and write `request` and `read`."""

    name: ClassVar[str]
    interval: ClassVar[float]  # the least seconds between requests that the public service allows
    throttled: ClassVar[tuple[int, ...]] = (429,)
    address: str

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.address)
            plain = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            plain = False
        # The address is stored and shown, so it must hold no secret.
        if not plain or parts.query or "@" in parts.netloc:
            raise Error("The address should start with http:// or https:// and a host, without a password or a query.")

    @property
    def corpus(self) -> str:
        """What is counted. Counts are reused only for the same corpus."""
        return f"{self.name} {self.address}"

    @abstractmethod
    def request(self, phrase: str) -> dict[str, Any]:
        """Arguments of `requests.request`, but for the address."""

    @abstractmethod
    def read(self, reply: Any) -> Count:
        """The count in a decoded JSON reply. Raises ReplyError."""

    def redact(self, text: str) -> str:
        """Text without this source's secrets."""
        return text


@dataclass(frozen=True, kw_only=True)
class InfiniGram(Source):
    """Occurrences in a large corpus of web pages."""

    name = "infini-gram"
    interval = 1.0
    throttled = (403, 429)
    address: str = "https://api.infini-gram.io/"
    index: str = "v4_dclm-baseline_llama"

    @property
    def corpus(self) -> str:
        return f"{super().corpus} {self.index}"

    def request(self, phrase: str) -> dict[str, Any]:
        return {"method": "POST", "json": {"index": self.index, "query_type": "count", "query": phrase}}

    def read(self, reply: Any) -> Count:
        if "error" in reply:
            raise ReplyError(reply["error"])
        return Count(_hits(reply["count"]), bool(reply.get("approx")))


@dataclass(frozen=True, kw_only=True)
class MediaWiki(Source):
    """Pages of a wiki: by default the files of Wikimedia Commons. Wikipedia's articles are in namespace 0."""

    name = "mediawiki"
    interval = 0.35
    BUSY = ("maxlag", "ratelimited", "cirrussearch-too-busy-error", "cirrussearch-backend-error")
    address: str = "https://commons.wikimedia.org/w/api.php"
    contact: str = ""
    namespace: int = 6

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.contact.strip() and self.contact.isascii() and self.contact.isprintable()):
            raise Error("Wikimedia asks who runs a tool. Give your email or web address, in ASCII, as --contact.")

    @property
    def corpus(self) -> str:
        return f"{super().corpus} {self.namespace}"

    def request(self, phrase: str) -> dict[str, Any]:
        search = {"srsearch": f'"{phrase}"', "srnamespace": self.namespace, "srwhat": "text", "srinfo": "totalhits"}
        rest = {"srprop": "", "srlimit": 1, "maxlag": 5, "format": "json", "formatversion": 2}
        return {
            "method": "GET",
            "params": {"action": "query", "list": "search"} | search | rest,
            "headers": {"User-Agent": f"scenegraph-search ({self.contact.strip()})"},
        }

    def read(self, reply: Any) -> Count:
        if error := reply.get("error"):
            raise ReplyError(f"{error['code']}: {error.get('info', '')}", passing=error["code"] in self.BUSY)
        if warnings := reply.get("warnings"):  # a search that timed out gives a part of the count
            raise ReplyError(warnings, passing=True)
        info = reply["query"]["searchinfo"]
        return Count(_hits(info["totalhits"]), info.get("approximate_totalhits", False) is not False)


@dataclass(frozen=True, kw_only=True)
class Flickr(Source):
    """Photos by their titles, descriptions and tags: the nearest to the paper's image search."""

    name = "flickr"
    interval = 1.0
    BUSY = ("10", "105")  # search, or the whole service, is unavailable for now
    address: str = "https://api.flickr.com/services/rest"
    key: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.key.strip():
            raise Error("Flickr needs a key. Put it in the environment variable FLICKR_API_KEY.")

    def request(self, phrase: str) -> dict[str, Any]:
        search = {"method": "flickr.photos.search", "api_key": self.key.strip(), "text": f'"{phrase}"'}
        return {"method": "GET", "params": search | {"per_page": 1, "format": "json", "nojsoncallback": 1}}

    def read(self, reply: Any) -> Count:
        if reply["stat"] != "ok":
            raise ReplyError(f"code {reply['code']}: {reply.get('message')}", passing=str(reply["code"]) in self.BUSY)
        return Count(_hits(reply["photos"]["total"]), approximate=True)

    def redact(self, text: str) -> str:
        return text.replace(self.key.strip(), "***")


def _hits(value: object) -> int:
    """A whole number, which may come as a string. Anything else, such as an empty string, is not a zero."""
    if not (str(value).isdecimal() and len(str(value)) <= 18):
        raise ReplyError(f"the count is {value!r}", passing=True)
    return int(str(value))
