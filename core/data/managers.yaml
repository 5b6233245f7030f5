# The tools that keep a project's environment, and how to ask where it is (docs/environments.md).
#
#   signs      files, in the project's root or above it, that show the tool is in use
#   ask        its arguments; it prints the environment's folder or interpreter
#   variables  those that it is given; without HOME it gets an empty one that it can write to
#   list       for an answer in JSON: the list whose items have a `prefix`

uv:
  signs: [uv.lock]
  ask: [python, find, --no-cache]
  variables: [HOME, PATH, XDG_*, UV_*]

poetry:
  signs: [poetry.lock, poetry.toml]
  ask: [env, info, --path]
  variables: [HOME, PATH, XDG_*, PYENV_*, POETRY_*]

pdm:
  signs: [pdm.lock, .pdm-python]
  ask: [info, --python]
  variables: [HOME, PATH, XDG_*, PYENV_*, PDM_*]

pixi:
  signs: [pixi.lock]
  ask: [info, --json]
  variables: [PATH]
  list: environments_info

hatch:
  signs: [hatch.toml, pyproject.toml]
  ask: [env, find]
  variables: [HOME, PATH, XDG_*, PYENV_*, HATCH_*]
