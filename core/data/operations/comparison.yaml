# Comparisons and logic. docs/operations.md describes the format.
defaults: {family: comparison, arguments: {x: real, y: real}, dtypes: [float, integer]}

equal: {aliases: [eq], formula: x == y}
not_equal: {aliases: [ne], formula: x != y}
less: {aliases: [lt, less_than], formula: x < y}
less_equal: {aliases: [le], formula: x <= y}
greater: {aliases: [gt, greater_than], formula: x > y}
greater_equal: {aliases: [ge], formula: x >= y}
logical_and: {dtypes: bool, formula: bool(x and y)}
logical_or: {dtypes: bool, formula: bool(x or y)}
logical_xor: {dtypes: bool, formula: bool(x) != bool(y)}
logical_not: {arguments: {x: real}, dtypes: bool, formula: not x}
signbit: {arguments: {x: nonzero}, dtypes: float, formula: x < 0}
isnan: {arguments: {x: real}, dtypes: float, formula: "False"}
isinf: {arguments: {x: real}, dtypes: float, formula: "False"}
isposinf: {arguments: {x: real}, dtypes: float, formula: "False"}
isneginf: {arguments: {x: real}, dtypes: float, formula: "False"}
isfinite: {arguments: {x: real}, dtypes: float, formula: "True"}
