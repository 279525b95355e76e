"""A robot fetches three things. What it passes on the way to one tells it where the next is."""

import scenegraph_search as sgs

# What this robot's detector sees at each place. A real one would report its own lists.
truth = {"kitchen/counter": ["kettle", "banana", "wallet"], "kitchen/fridge": ["milk", "cola"]}
world = sgs.WorldModel(sgs.load("studio"))

for target in "banana", "cola", "wallet":
    search = world.search(target)
    while not search.done:
        action = search.next_action()
        search.report(action, detections=truth.get(action.place, []) if action.action == "look" else None)
    print(f"{target}: {search.outcome} at {search.found_at}, after {search.seconds:.0f} s")

    if search.outcome == "found":
        world.took(target)
        truth[search.found_at].remove(target)
        print("  put down as", world.put(target, "sofa"))
        truth.setdefault("living room/sofa", []).append(target)

print("the banana is now at", world.where("banana").places[0].place)
