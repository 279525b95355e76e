"""The scraper over real HTTP. Every source here has the address of a server on the loopback interface."""

import json
import logging
import sqlite3
import subprocess
import sys
import threading
import time
import traceback
from contextlib import closing
from datetime import datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import pairwise
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import scenegraph_search as sgs
from scenegraph_search.cli import main
from scenegraph_search.errors import Error, FileError
from scenegraph_search.knowledge import web
from scenegraph_search.knowledge.web import Client, Count, ServiceError, Store, Survey, scrape

KEY = "5ecre7c0ffee"
SETTINGS = {"InfiniGram": {}, "MediaWiki": {"contact": "me@example.org"}, "Flickr": {"key": KEY}}
CORPUS = {
    "in the kitchen": 900_000,
    "in a kitchen": 100_000,
    "in the bathroom": 500_000,
    "on the desk": 200_000,
    "in the cabinet": 50_000,
    "mug in the kitchen": 700,
    "mugs in the kitchen": 200,
    "mugs in a kitchen": 100,
    "mug in the bathroom": 4_000,
    "mug on the desk": 100,
    "mugs in the cabinet": 500,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(dict(parse_qsl(urlsplit(self.path).query, keep_blank_values=True)))

    def do_POST(self):
        self.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def answer(self, fields):
        phrase = (fields.get("query") or fields.get("srsearch") or fields["text"]).strip('"')
        self.server.asked.append(
            SimpleNamespace(
                phrase=phrase, fields=fields, method=self.command, headers=self.headers, at=time.monotonic()
            )
        )
        reply = self.server.script.pop(0) if self.server.script else None
        if callable(reply):
            return reply()  # and hang up
        hits = CORPUS.get(phrase, 0)
        usual = {
            "/InfiniGram": {"count": hits, "approx": False},
            "/MediaWiki": {"query": {"searchinfo": {"totalhits": hits}}},
            "/Flickr": {"photos": {"total": hits}, "stat": "ok"},
        }
        status, body, *headers = reply or (200, usual[urlsplit(self.path).path])
        data = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for header in [("Content-Length", len(data)), *headers]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    """Answers from `script` while it lasts, then from CORPUS, and keeps what it was `asked`."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.asked, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


def client(server, name="InfiniGram", **options):
    source = getattr(web, name)(address=f"{server.url}/{name}", **SETTINGS[name])
    return Client(source, **{"interval": 0, "backoff": 0, "tries": 3} | options)


def arguments(server, name="InfiniGram"):
    return ["knowledge", "scrape", "--address", f"{server.url}/{name}", "--interval", "0", "-o", "web.csv"]


def run(server, *more, name="InfiniGram"):
    return CliRunner().invoke(main, [*arguments(server, name), *more])


def wiki_error(code):
    return 200, {"error": {"code": code, "info": "..."}}


def wiki_warning(**modules):
    warnings = {module: {"warnings": text} for module, text in modules.items()}
    return 200, {"warnings": warnings, "query": {"searchinfo": {"totalhits": 3}}}


def test_requests_follow_each_contract(server):
    for name in SETTINGS:
        assert client(server, name).count("mug on the desk").hits == 100
    gram, wiki, flickr = server.asked
    assert (gram.method, wiki.method, flickr.method) == ("POST", "GET", "GET")
    assert gram.fields == {"index": "v4_dclm-baseline_llama", "query_type": "count", "query": "mug on the desk"}
    query = 'action=query&list=search&format=json&formatversion=2&srsearch="mug on the desk"&srnamespace=6&srwhat=text'
    assert wiki.fields == dict(parse_qsl(f"{query}&srinfo=totalhits&srprop=&srlimit=1&maxlag=5", True))
    assert "me@example.org" in wiki.headers["User-Agent"]
    query = f'method=flickr.photos.search&api_key={KEY}&text="mug on the desk"&per_page=1&format=json&nojsoncallback=1'
    assert flickr.fields == dict(parse_qsl(query))


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("InfiniGram", (500, {"error": "timed out"})),
        ("InfiniGram", (403, {"message": "Forbidden"})),
        ("InfiniGram", (429, {"message": "Too Many Requests"}, ("Retry-After", "soon"))),
        ("InfiniGram", (502, {"count": 0})),
        ("InfiniGram", (200, "<html>Log in to this network</html>")),
        ("InfiniGram", (200, {"count": -1})),
        ("InfiniGram", (200, {"count": None})),
        ("InfiniGram", (200, [])),
        ("InfiniGram", lambda: None),
        ("MediaWiki", wiki_error("maxlag")),
        ("MediaWiki", wiki_error("cirrussearch-too-busy-error")),
        ("MediaWiki", wiki_error("cirrussearch-backend-error")),
        ("MediaWiki", (200, {"warnings": {"search": "timed out"}, "query": {"searchinfo": {"totalhits": 3}}})),
        ("MediaWiki", wiki_warning(search="The search timed out, only partial results are available.")),
        ("MediaWiki", wiki_warning(search='The value "score" is deprecated.\nSome shards did not answer.')),
        ("MediaWiki", wiki_warning(main="Unrecognized parameter: maxlag.", search="Search is degraded.")),
        ("MediaWiki", (429, "<html>Slow down</html>")),
        ("Flickr", (200, {"photos": {"total": ""}, "stat": "ok"})),
        ("Flickr", (200, {"stat": "fail", "code": 105, "message": "Service currently unavailable"})),
    ],
)
def test_a_passing_failure_is_retried_a_bounded_number_of_times(server, name, reply):
    server.script = [reply] * 5
    with pytest.raises(ServiceError, match="in 3 tries"):
        client(server, name).count("mug on the desk")
    assert len(server.asked) == 3
    assert client(server, name).count("mug on the desk").hits == 100


@pytest.mark.parametrize(
    ("name", "reply", "said"),
    [
        ("InfiniGram", (200, {"error": "bad query"}), "bad query"),
        ("InfiniGram", (400, {"error": "Invalid index"}), "Invalid index"),
        ("InfiniGram", (404, "<html>"), "404"),
        ("InfiniGram", (302, "", ("Location", "/elsewhere")), "moved to /elsewhere"),
        ("InfiniGram", (429, "", ("Retry-After", "7200")), "120 minutes"),
        ("InfiniGram", (200, " " * (2**20 + 1)), "1 MiB"),
        ("MediaWiki", wiki_error("cirrussearch-query-too-long"), "too-long"),
        ("MediaWiki", wiki_error("search-text-disabled"), "disabled"),
        ("MediaWiki", wiki_warning(search='Unrecognized value for parameter "srnamespace": 6.'), "srnamespace"),
        ("Flickr", (200, {"stat": "fail", "code": 100, "message": "Invalid API Key"}), "Invalid API Key"),
    ],
)
def test_a_lasting_failure_stops_at_once_and_stores_nothing(server, name, reply, said):
    server.script = [reply]
    with pytest.raises(ServiceError, match=said):
        scrape(Survey(["mug"], ["kitchen"]), client(server, name), "counts.db")
    assert len(server.asked) == 1
    assert Store("counts.db").frame().empty


@pytest.mark.parametrize(
    "reply",
    [
        wiki_warning(main="Unrecognized parameter: maxlag."),
        wiki_warning(main="Subscribe to the mediawiki-api-announce mailing list.", query="Continuation has changed."),
        wiki_warning(search='Unrecognized value for parameter "srprop": .\nThe parameter "srwhat" is deprecated.'),
        (200, {"warnings": {"main": {"*": "Unrecognized parameter"}}, "query": {"searchinfo": {"totalhits": 3}}}),
    ],
)
def test_a_harmless_warning_leaves_the_count(server, reply):
    server.script = [reply]
    assert client(server, "MediaWiki").count("mug on the desk") == Count(3)
    assert len(server.asked) == 1


@pytest.mark.parametrize(
    ("name", "host", "public"),
    [
        ("MediaWiki", "de.wikipedia.org", True),
        ("MediaWiki", "EN.M.Wiktionary.org.:443", True),
        ("MediaWiki", "wikisource.org", True),
        ("MediaWiki", "www.wikidata.org", True),
        ("MediaWiki", "wikipedia.org.example", False),
        ("MediaWiki", "wiki.example", False),
        ("InfiniGram", "api.infini-gram.io", True),
        ("Flickr", "www.flickr.com", True),
    ],
)
def test_a_services_hosts_are_known_by_name(name, host, public):
    """A source sends nothing: only a client does."""
    assert getattr(web, name)(address=f"https://{host}", **SETTINGS[name]).public == public


def test_a_services_own_host_is_never_asked_faster_than_it_allows(server):
    class Wiki(web.MediaWiki):
        domains = ("127.0.0.1",)

    paced = Client(Wiki(address=f"{server.url}/MediaWiki", contact="me@example.org"), interval=0)
    for phrase in "ab":
        paced.count(phrase)
    assert server.asked[1].at - server.asked[0].at >= 0.35


@pytest.mark.parametrize("contact", ["ann@example.org", "https://example.org/~ann", "Ann <ann@lab.example.org>"])
def test_a_contact_is_an_address_or_a_url(server, contact):
    lists = ["--object", "mug", "--place", "kitchen"]
    assert run(server, *lists, "--source", "mediawiki", "--contact", contact, name="MediaWiki").exit_code == 0
    assert contact in server.asked[0].headers["User-Agent"]


def test_rough_counts_are_marked(server):
    server.script = [
        (200, {"count": 7, "approx": True}),
        (200, {"query": {"searchinfo": {"totalhits": 7, "approximate_totalhits": True}}}),
        (200, {"photos": {"total": "7"}, "stat": "ok"}),
    ]
    assert [client(server, name).count("x") for name in SETTINGS] == [Count(7, True)] * 3


def test_a_silent_server_is_given_up_on(server):
    server.script = [lambda: time.sleep(0.3)]
    with pytest.raises(ServiceError, match="ReadTimeout"):
        client(server, tries=1, timeout=0.05).count("x")


def test_requests_keep_their_distance(server):
    server.script = [None, (503, ""), (503, ""), (429, "", ("Retry-After", "1"))]
    paced = client(server, interval=0.05, backoff=0.1, tries=4)
    paced.count("a"), paced.count("b")
    gaps = [b.at - a.at for a, b in pairwise(server.asked)]
    assert [gap >= least for gap, least in zip(gaps, [0.05, 0.1, 0.2, 1])] == [True] * 4


def test_the_key_reaches_no_log_error_or_file(server, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    texts = [repr(client(server, "Flickr").source)]
    for reply in (
        lambda: None,
        (200, {"stat": "fail", "code": 100, "message": f"{KEY} is invalid"}),
        (302, "", ("Location", f"/new?api_key={KEY}")),
    ):
        server.script = [None, reply]
        with pytest.raises(ServiceError) as error:
            scrape(Survey(["mug"], ["kitchen"]), client(server, "Flickr", tries=1), "counts.db")
        assert error.value.__context__ is None
        texts += traceback.format_exception(error.value)
    assert "api_key=***" in caplog.text
    assert KEY not in "".join([*texts, caplog.text])
    assert len(Store("counts.db").frame()) == 3
    assert KEY.encode() not in (tmp_path / "counts.db").read_bytes()


def test_a_killed_scrape_resumes_without_asking_twice(server, tmp_path):
    lists = ["--object", "mug,knife", "--place", "kitchen,bathroom"]
    command = [sys.executable, "-c", "from scenegraph_search.cli import main; main()", *arguments(server), *lists]
    server.script = [None] * 7 + [lambda: (process.kill(), process.wait())]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    assert process.wait(60) != 0
    assert len(Store("web.counts.db").frame()) == 7
    assert not (tmp_path / "web.csv").exists()

    assert json.loads(run(server, *lists, "--json").stdout)["requests"] == 20 - 7
    assert len(server.asked) == 21  # only the request that the kill cut off is made again
    stored = Store("web.counts.db").frame()
    assert dict(zip(stored.phrase, stored.hits)) == {a.phrase: CORPUS.get(a.phrase, 0) for a in server.asked}
    assert set(stored.source) == {f"infini-gram {server.url}/InfiniGram v4_dclm-baseline_llama"}
    assert all(datetime.fromisoformat(date).tzinfo for date in stored.date)


def test_counts_of_another_corpus_are_not_reused(server):
    for name in "InfiniGram", "MediaWiki", "InfiniGram":
        scrape(Survey(["mug"], ["kitchen"]), client(server, name), "counts.db")
    assert len(server.asked) == 2 * 6


@pytest.mark.parametrize(
    ("change", "said"),
    [("user_version = 2", "format 2"), ("application_id = 0", "not a file of counts"), ("", "not a")],
)
def test_another_file_is_never_taken_for_the_store(tmp_path, change, said):
    store = Store(tmp_path / "counts.db")
    store.add("corpus", "phrase", Count(1))
    with closing(sqlite3.connect(store.path)) as database:
        database.execute(f"PRAGMA {change}") if change else store.path.write_text("object,place\n" * 20)
    before = store.path.read_bytes()
    with pytest.raises(FileError, match=said):
        store.add("corpus", "other", Count(2))
    assert store.path.read_bytes() == before


@pytest.mark.parametrize("name", SETTINGS)
def test_figures_are_the_papers_ratios(server, name):
    result = scrape(Survey(["mug"], ["kitchen", "bathroom", "desk", "cabinet"]), client(server, name), "counts.db")
    figures = result.frame().set_index("place")
    assert figures["in"]["kitchen"] == pytest.approx((700 + 200 + 100) / (900_000 + 100_000), rel=0.02)
    assert figures["on"]["desk"] == pytest.approx(100 / 200_000, rel=0.02)
    assert figures["on"]["kitchen"] == 0
    assert list(figures.disjoint) == pytest.approx(list(1 - figures["in"] - figures["on"]))


def counted(survey, counts):
    return web.Scrape(survey, {phrase: Count(counts.get(phrase, 0)) for phrase in survey.phrases()}, "web")


def test_a_rare_phrase_does_not_look_certain():
    survey = Survey(["mug", "key"], ["kitchen", "bathroom", "attic"])
    result = counted(survey, CORPUS | {"in the attic": 1, "mug in the attic": 1, "key in the attic": 1})
    assert result.table().about("mug")[0].place == "bathroom"
    assert max(figure.inside for figure in result.figures()) < 0.01
    assert sum(row.probability for row in result.table().about("key")) < 0.2


@given(st.data())
def test_any_counts_give_probabilities(data):
    survey = Survey(["mug"], ["kitchen", "bathroom", "cabinet"])
    result = counted(survey, {p: data.draw(st.sampled_from([0, 1, 50, 10**12])) for p in survey.phrases()})
    for figure in result.figures():
        assert min(figure[2:]) >= 0 and sum(figure[2:]) == pytest.approx(1)
    assert sum(row.probability for row in result.table().rows if row.place == "cabinet") < 1


def test_phrases_have_articles_and_plurals_and_no_operators():
    assert set(Survey(["Knives", "knife"], ["Office"]).phrases()) == {
        f"{thing}in {article} office" for thing in ("", "knife ", "knives ") for article in ("the", "an")
    }
    assert "salt and pepper in the kitchen" in Survey(['"salt" AND pepper~*'], ["kitchen"]).phrases()


@pytest.mark.parametrize(
    ("thing", "place", "phrase"),
    [
        ("dvds", "TVStand", "DVDs on a TV stand"),
        ("usb_stick", "Desk", "USB stick on the desk"),
        ("MUG", "COFFEE TABLE", "mugs on the coffee table"),
        ("iPad", "christmas tree", "iPads on the Christmas tree"),
        ("nintendo switch", "hdmi box", "Nintendo Switch in an HDMI box"),
        ("tshirt", "usb hub", "T-shirts on a USB hub"),
        ("GPS unit", "the Ikea shelf", "GPS unit on an Ikea shelf"),
        ("Fluffy_Towel", "Shelf", "fluffy towel on the shelf"),
        ("lid", "sled", "lid on the sled"),
        ("Rubik\N{RIGHT SINGLE QUOTATION MARK}s cube", "desk", "Rubik's cube on the desk"),
    ],
)
def test_phrases_have_the_usual_spelling(thing, place, phrase):
    assert phrase in Survey([thing], [place]).phrases()


@given(st.lists(st.sampled_from(["AND", "OR", "NOT", "GPS", "mug", "Zorp", '"', "~", "*", "-", "a:"]), max_size=6))
def test_capitals_never_make_an_operator(words):
    for phrase in Survey([" ".join([*words, "zorp"])], ["kitchen"]).phrases():
        assert not {"AND", "OR", "NOT"} & set(phrase.split())
        assert not set('"~*:') & set(phrase)


def test_a_count_of_another_spelling_is_kept_and_not_used(server):
    """Earlier releases stored every phrase in lower case."""
    source = client(server)
    for phrase in "on the tv stand", "mug on the tv stand", "on the desk":
        Store("counts.db").add(source.source.corpus, phrase, Count(77))
    home = sgs.loads("rooms: {'101': [tv stand, desk]}")
    result = scrape(Survey(["mug"], home=home), source, "counts.db")
    asked = {request.phrase for request in server.asked}
    assert {"on the TV stand", "mug on the TV stand"} <= asked and "on the desk" not in asked
    assert [phrase for phrase, count in result.counts.items() if count.hits == 77] == ["on the desk"]
    assert Store("counts.db").counts(source.source.corpus)["on the tv stand"] == Count(77)
    assert {row.place for row in result.table().rows} == {"tv stand", "desk"}


def test_an_apartment_gives_its_own_types():
    home = sgs.loads("rooms: {Kitchen_1: {in: {fridge_2: {in: [Milk]}, shelf: {on: {box: {in: [keys]}}}}}, '101': {}}")
    survey = Survey(home=home)
    assert {"milk", "key"} <= set(survey.objects) and "fridge" not in survey.objects
    assert {place for _, place in survey.spots} == {"kitchen", "fridge", "shelf", "box"}


def test_a_scraped_table_steers_where(server):
    result = run(server, "studio", "--object", "mug,zorp", "--figures", "figures.csv", "--json")
    assert json.loads(result.stdout)["unseen"] == ["zorp"]
    home = sgs.load("studio")
    assert sgs.where(home, "mug").places[0].place.startswith("kitchen")
    assert sgs.where(home, "mug", knowledge="web.csv").places[0][:2] == ("bathroom/cabinet", "in")


@pytest.mark.parametrize(
    ("more", "said"),
    [
        (["--figures", "old.csv"], "--force"),
        (["-o", "old.csv"], "--force"),
        (["-o", "nowhere/web.csv"], "folder does not exist"),
        (["--counts", "web.csv", "--force"], "a file each"),
        (["--source", "mediawiki"], "--contact"),
        (["--source", "mediawiki", "--contact", "Ann Lee"], "email address"),
        (["--source", "mediawiki", "--contact", "@ann"], "email address"),
        (["--source", "mediawiki", "--contact", "ann@laptop"], "email address"),
        (["--source", "mediawiki", "--contact", "https://"], "email address"),
        (["--source", "flickr"], "FLICKR_API_KEY"),
        (["--namespace", "0"], "not a setting of infini-gram"),
        (["--object", "***"], "takes a word"),
        (["--object", "x" * 101], "at most 100"),
        (["--interval", "-1"], "interval"),
    ],
)
def test_bad_settings_are_refused_before_any_request(server, tmp_path, monkeypatch, more, said):
    monkeypatch.delenv("FLICKR_API_KEY", raising=False)
    (tmp_path / "old.csv").write_text("mine")
    result = run(server, "studio", *more)
    assert (result.exit_code, said in result.stderr, server.asked) == (2, True, [])
    assert (tmp_path / "old.csv").read_text() == "mine"


def test_an_address_holds_no_secret(server):
    for address in f"{server.url}/?api_key={KEY}", server.url.replace("//", f"//me:{KEY}@"):
        with pytest.raises(Error, match="without a password or a query"):
            web.InfiniGram(address=address)


def test_a_dry_run_asks_and_writes_nothing(server, tmp_path):
    result = run(server, "--object", "mug", "--place", "kitchen", "--interval", "2", "--dry-run", "--json")
    assert json.loads(result.stdout) == {"requests": 6, "seconds": 12}
    assert not server.asked and not list(tmp_path.iterdir())
