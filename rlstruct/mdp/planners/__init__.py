"""Exact planning. `planning` is the way in, and picks among the methods beside it."""
