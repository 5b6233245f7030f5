"""Finds and tries scenarios that cross the modules of a package (docs/integration.md)."""
