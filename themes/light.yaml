description: Dark text on white. Needs 256 colours.
roles:
  text: 235 on 231
  dim: 242
  strong: bold
  heading: 25 bold
  accent: 25
  good: 28
  warning: 130
  bad: 160
  key: 25 bold
  border: 248
  focus: 25 bold
  brand: 231 on 25 bold
  turn: 16 on 220 bold
  code: 24
  keyword: 90
  string: 22
  number: 130
  comment: 242
  definition: 25
  selection: 231 on 25
  match: 16 on 220
  added: on 194
  removed: on 224
  added-word: 16 on 120
  removed-word: 16 on 217
