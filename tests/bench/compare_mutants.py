"""Prints cosmic-ray's mutants of a file's public functions, in a seeded order that takes each
function in turn. compare.py runs it among its tools: compare_mutants.py FILE COUNT SEED."""

import ast
import itertools
import json
import random
import sys
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code


def sites(source):
    nodes = list(ast_nodes(get_ast(source)))
    for name in sorted(plugins.operator_names()):
        kind = plugins.get_operator(name)
        if not kind.arguments():
            operator = kind()
            places = (place for node in nodes for place in operator.mutation_positions(node))
            for occurrence, (start, _) in enumerate(places):
                yield start, name, occurrence


def main(path, count, seed):
    source, chance = Path(path).read_text(), random.Random(int(seed))
    found, turns = list(sites(source)), []
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("_"):
            own = {}  # an operator has a dozen replacements, and a number two: places count alike
            for start, name, occurrence in found:
                if node.body[0].lineno <= start[0] <= node.end_lineno:
                    own.setdefault(start, []).append((node.name, start[0], name, occurrence))
            turns.append(chance.sample([chance.choice(each) for each in own.values()], len(own)))
    chance.shuffle(turns)
    chosen = filter(None, itertools.chain(*itertools.zip_longest(*turns)))
    for function, line, name, occurrence in itertools.islice(chosen, int(count)):
        text = mutate_code(source, plugins.get_operator(name)(), occurrence)
        print(json.dumps({"function": function, "line": line, "operator": name, "source": text}))


if __name__ == "__main__":
    main(*sys.argv[1:])
