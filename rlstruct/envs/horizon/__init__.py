"""Finite MDPs whose steps differ."""
