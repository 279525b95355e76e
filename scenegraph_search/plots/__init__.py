"""Pictures of homes, beliefs, routes and comparisons."""
