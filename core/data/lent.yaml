# What tenon lends to an interpreter that lacks it (docs/environments.md).
#
#   serves       the modules; the packages are lent when any of them is missing
#   pip          the packages
#   before_3_11  what they need on older Pythons; pip judges markers by its own Python

pytest:
  serves: [pytest, coverage]
  pip: ["pytest>=8,<10", "coverage>=7,<8"]
  before_3_11: [exceptiongroup, tomli, typing-extensions]

mpmath:
  serves: [mpmath]
  pip: ["mpmath>=1.3,<2"]
