"""The Python side of the built-in generator (core/search)."""
