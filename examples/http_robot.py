"""A robot in another process, searching over HTTP. Only `perform` pretends: put your robot's drivers there.

python examples/http_robot.py                          starts a server of its own
python examples/http_robot.py http://127.0.0.1:8000    uses `scenegraph-search serve family-house`
"""

import os
import sys

import requests
from urllib3.util import Retry

TARGET = "tape measure"
TRUTH = {"utility room/shelf": ["iron", "glue"], "kitchen/drawer_1": ["fork", "tape measure"]}


def perform(action):
    """Go to, open or look at action["place"], and say what came of it."""
    return {"seen": TRUTH.get(action["place"], []) if action["action"] == "look" else []}


def search(url):
    with requests.Session() as http:
        http.trust_env = False  # no proxy stands between a robot and its server
        if token := os.environ.get("SCENEGRAPH_SEARCH_TOKEN"):
            http.headers["Authorization"] = f"Bearer {token}"
        # A repeated report counts once, so one that may have been lost is simply sent again.
        http.mount(
            f"{url}/sessions/",
            requests.adapters.HTTPAdapter(max_retries=Retry(5, allowed_methods=None, backoff_factor=0.5)),
        )

        def post(path, body):
            response = http.post(url + path, json=body, timeout=30)
            if not response.ok:
                sys.exit(response.json()["error"])
            return response.json()

        state = post("/sessions", {"target": TARGET})
        session = f"/sessions/{state['id']}"
        while action := state["action"]:
            print(f"{state['seconds']:4.0f} s  {action['action']:4}  {action['place']}")
            state = post(f"{session}/reports", {"action": action, **perform(action)})
        http.delete(url + session, timeout=30)
    print(f"{TARGET}: {state['outcome']} at {state['found_at']} after {state['seconds']:.0f} s")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        search(sys.argv[1].rstrip("/"))
    else:
        import scenegraph_search as sgs
        from scenegraph_search.server import Server, Service

        with Server(Service(sgs.load("family-house"))) as server:
            search(server.url)
