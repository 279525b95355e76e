"""Where things are, from how often the web says "knife in the kitchen"."""

from .client import Client, ServiceError
from .scraper import Figure, Scrape, Survey, scrape
from .sources import Count, Flickr, InfiniGram, MediaWiki, Source
from .store import Store

__all__ = [
    "Client",
    "Count",
    "Figure",
    "Flickr",
    "InfiniGram",
    "MediaWiki",
    "Scrape",
    "ServiceError",
    "Source",
    "Store",
    "Survey",
    "scrape",
]
