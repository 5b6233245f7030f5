description: The terminal's own background and palette, so it suits light and dark alike.
extends: none
roles:
  text: default on default
  dim: dim
  strong: bold
  heading: cyan bold
  accent: cyan
  good: green
  warning: yellow
  bad: red
  key: cyan bold
  border: dim
  focus: cyan bold
  brand: cyan bold reverse
  turn: yellow bold reverse
  code: cyan
  keyword: magenta
  string: green
  number: yellow
  comment: dim
  definition: cyan bold
  selection: default reverse
  match: black on yellow
  added: plain
  removed: red
  added-word: green reverse
  removed-word: red reverse
