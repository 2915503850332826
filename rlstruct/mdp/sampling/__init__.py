"""Exact draws of next states."""
