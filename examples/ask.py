"""Build a home in code, and ask where things are."""

import scenegraph_search as sgs

home = sgs.Apartment("my flat")
for room in "kitchen", "living room":
    home.add(room)
home.connect("kitchen", "living room")
home.add("fridge", "kitchen", closed=True)
home.add("counter", "kitchen")
home.add("sofa", "living room")
home.add("coffee table", "living room")
home.add("magazine", "coffee table", "on")

for answer in [
    sgs.where(home, "TV remote"),
    sgs.where(home, "TV remote", searched=["coffee table"]),
    sgs.where(home, "my glasses", hints=["in the kitchen, 70%"]),
]:
    print(answer.understood)
    for place in answer.places[:2]:
        print(f"  {place.probability:.0%} {place.relation} {place.place}")
