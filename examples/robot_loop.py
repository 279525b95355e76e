"""Drive a search from your own robot. This one is a dictionary of what it would see."""

import scenegraph_search as sgs

SEES = {"living room/desk": ["laptop", "lamp"], "living room/sofa": ["cushion", "wallet"]}

search = sgs.Search(sgs.load("studio"), "wallet", robot=sgs.Robot(speed=0.4, hit_rate=0.95))
while not search.done:
    action = search.next_action()
    print(f"{action.action:5} {action.place:22} {action.reason}")
    search.report(action, seen=SEES.get(action.place, []) if action.action == "look" else [])
print(f"{search.outcome} at {search.found_at} after {search.seconds:.0f} s")
