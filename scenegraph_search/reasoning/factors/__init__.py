"""The factors of the model, each in a file. None changes anything.

Three of the paper's five are here: `domain_knowledge`, `physical_constraints` and `search_history`. The other two
hold for any tree, so they are part of the engine: `inference.mutual_exclusion` and `inference.transitivity`.
"""
