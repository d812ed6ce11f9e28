"""Local models: a file for each kind, and `dispatch`, which lists them and serves the core."""
