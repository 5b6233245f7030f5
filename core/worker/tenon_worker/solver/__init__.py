"""Passes guards that the search does not, by giving their conditions to Z3."""
