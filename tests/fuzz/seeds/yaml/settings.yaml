run:
  seconds: &n 10
  epoch: *n
  generator: Search
sandbox.read: [a, "b c"]
libraries:
  torch: bin/python
commands:
  compile: |
    make
