description: No colour. Also used under NO_COLOR and on terminals that have none.
extends: none
roles:
  strong: bold
  heading: bold underline
  bad: bold
  key: bold
  focus: bold
  brand: bold
  turn: bold reverse
  code: underline
  keyword: bold
  selection: reverse
  match: bold underline
  added-word: reverse
  removed-word: reverse
