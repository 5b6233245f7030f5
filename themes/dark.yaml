description: Soft colours on a dark background. Needs 256 colours.
roles:
  text: 252 on 234
  dim: 245
  strong: bold
  heading: 111 bold
  accent: 117
  good: 114
  warning: 221
  bad: 210
  key: 111 bold
  border: 240
  focus: 111 bold
  brand: 234 on 111 bold
  turn: 234 on 221 bold
  code: 152
  keyword: 176
  string: 150
  number: 216
  comment: 245
  definition: 117
  selection: on 238 bold
  match: 234 on 221
  added: on 22
  removed: on 52
  added-word: 231 on 28
  removed-word: 231 on 124
