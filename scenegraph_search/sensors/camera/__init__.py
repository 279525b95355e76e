"""A camera in a home: its rooms as grids, the belief over their cells, and the poses to see them from."""
