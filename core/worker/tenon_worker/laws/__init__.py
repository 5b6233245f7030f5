"""Runs the Python of laws (core/check, docs/laws.md)."""
