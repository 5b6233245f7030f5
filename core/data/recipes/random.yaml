imports:
  random: import random
setup:
  - random.seed(0)
kinds:
  random_generator:
    types: [Random]
    names: "rng|random|rand"
    values: [random.Random(0)]
