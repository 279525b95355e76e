"""A robot with a pan-tilt camera looks for a mug. A simulated world stands in for its motors and its detector.

python examples/camera_search.py
"""

from pathlib import Path

import scenegraph_search as sgs
from scenegraph_search.simulation.episodes import begin

home = sgs.load("studio")
home.add("mug", "desk", "on", position=[4.1, 3.7, 0.8])
robot = sgs.Robot.load(Path(__file__).with_name("robot.yaml"))
search, world = begin(home, "mug", robot=robot)  # the search knows only the rooms and the furniture

while not search.done:
    action = search.next_action()
    print(f"{action.action:4} {action.place:20} pose {[round(value, 2) for value in action.pose]}")
    frame = world.perform(action)
    if frame.pose:  # a view: say what was detected where, and the search works out what holds it
        detections = [(seen.name, *seen.fields["position"]) for seen in frame.seen]
        search.report(action, pose=frame.pose, detections=detections)
    else:  # a drive, an opening, or a look into a container
        search.report(action, frame.seen, failed=frame.failed)

print(f"{search.outcome} at {search.found_at} after {search.seconds:.0f} s")
