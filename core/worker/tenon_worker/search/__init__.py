"""The Python side of the engine of cases (core/cases and core/write)."""
