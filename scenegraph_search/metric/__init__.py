"""Grids, relation masks, mixtures, visibility and views. Import the modules: `camera` needs no numpy or scipy."""
