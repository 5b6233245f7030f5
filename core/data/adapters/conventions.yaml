# Calls that cannot be derived from signatures, for operations that have formulas.
