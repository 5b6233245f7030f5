- id: tenon-compare
  name: tenon compare
  description: Stops a commit that changes behaviour, unless the change is marked as intended.
  entry: tenon compare --headless
  language: system
  types: [python]
  pass_filenames: false
