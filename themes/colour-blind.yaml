description: Blue and orange in place of green and red, on the terminal's own background.
roles:
  heading: bold underline
  accent: bold
  good: 33
  warning: 178
  bad: 202 bold
  key: 33 bold
  focus: 33 bold
  brand: 33 bold reverse
  turn: 16 on 220 bold
  code: 32
  keyword: bold
  string: 32
  number: 172
  definition: 33 bold
  match: 16 on 220
  removed: 202
  added-word: 33 reverse
  removed-word: 202 reverse
