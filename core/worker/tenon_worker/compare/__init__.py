"""The Python side of `tenon compare` (core/compare/compare.h)."""
