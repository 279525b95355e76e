"""The three papers' experiments, run on the parts that a search uses."""
