"""Write a strategy, and compare it with the planner on the same trials."""

import scenegraph_search as sgs


class MostProbable(sgs.Strategy):
    name = "most probable"

    def choose(self, situation, rng):
        return [situation.chance.argmax()]


result = sgs.compare(sgs.load("studio"), ["planner", MostProbable()], trials=20)
print(result.frame()[["strategy", "success", "seconds", "seconds_difference", "seconds_margin"]].round(2))
