"""The words for things, and the type of thing that each means. A home needs them to know what has a door."""
