# Values for any Python code. The format is described in docs/recipes.md.
imports:
  pytest: import pytest
  ast: import ast
  asyncio: import asyncio
  cmath: import cmath
  collections: import collections
  contextlib: import contextlib
  copy: import copy
  dataclasses: import dataclasses
  datetime: import datetime
  doctest: import doctest
  enum: import enum
  functools: import functools
  inspect: import inspect
  io: import io
  itertools: import itertools
  operator: import operator
  logging: import logging
  math: import math
  os: import os
  pickle: import pickle
  re: import re
  sys: import sys
  typing: import typing
  uuid: import uuid
  zlib: import zlib
  mock: from unittest import mock
  Decimal: from decimal import Decimal
  Fraction: from fractions import Fraction
  Path: from pathlib import Path
  SimpleNamespace: from types import SimpleNamespace

helpers:
  text_file: |
    def text_file(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
        return name
  filled_folder: |
    def filled_folder(name):
        text_file(f"{name}/inner/b.txt", "second\n")
        return str(Path(text_file(f"{name}/a.txt", "first\n")).parent)
  weighted_sum: |
    def weighted_sum(numbers):
        """Changes when any of the numbers changes, or changes its place."""
        terms = ((2 + math.cos(i)) * x for i, x in enumerate(numbers))
        return sum(term for term in terms if cmath.isfinite(term))
  checksum_of: |
    def checksum_of(value):
        """Stands for a value that is too long to write out."""
        return zlib.crc32(ascii(value).encode())
  yielded_and_returned: |
    def yielded_and_returned(generator, most=20):
        items = []
        try:
            while len(items) < most:
                items.append(next(generator))
        except StopIteration as stop:
            return items, stop.value
        return items, ...
  failing: |
    def failing(*args, **kwargs):
        raise ValueError("it failed")
  yielding: |
    def yielding(items):
        yield from items
  add_numbers: |
    def add_numbers(a: int, b: int = 1) -> int:
        """Add two numbers."""
        return a + b
  collected: |
    async def collected(stream):
        return [item async for item in stream]
  entered_async: |
    async def entered_async(manager):
        async with manager as value:
            return value
  async_double: |
    async def async_double(value=1):
        return value * 2
  Pair: 'Pair = collections.namedtuple("Pair", ["left", "right"])'
  Colour: |
    class Colour(enum.Enum):
        RED = 1
        GREEN = 2
  Record: |
    @dataclasses.dataclass
    class Record:
        name: str
        count: int = 0
        tags: typing.List[str] = dataclasses.field(default_factory=list)
        note: typing.Optional[str] = None

state:
  - {name: environment, get: dict(os.environ._data)}
  - {name: recursion_limit, get: sys.getrecursionlimit(), set: sys.setrecursionlimit($self)}
  - {name: tracer, get: sys.gettrace()}

kinds:
  int:
    types: [int, integer, Integer, ints, integers, Integral, SupportsInt, Number]
    names: "[ijkmn]|num|num_.*|n_.*|.*_count|count|.*index|idx|start|stop|end|step|steps|offset|seed|.*_seed|limit|depth|level|width|height|length|.*_len|.*_length|year|month|day|.*_id|id|precision|digits|k|order|max_.*|min_.*|.*_iter|niter|version|indent|port|rank|diagonal"
  float:
    types: [float, Real, Number, number, floats, SupportsFloat]
    names: "eps|epsilon|.*tol|tolerance|alpha|beta|gamma|.*rate|lr|.*ratio|scale|.*factor|p|prob.*|momentum|threshold|amount|price|mean|std|stddev|.*_decay|dropout|temperature|margin|.*_norm|.*val|low|high|lower.*|upper.*|fraction|seconds|timeout|delay"
  bool:
    types: [bool, boolean, Boolean, "True", Whether, whether]
    names: "(is|has|use|allow|enable|keep|with|include|ignore|preserve|return|check|force|skip|no|do|should)_.*|keepdims?|flag|enabled?|strict|verbose|inplace|training|reverse|recursive|overwrite|force|debug|trainable"
  str:
    types: [str, string, String, strings, Text, AnyStr, Hashable]
    names: "s|name|.*_name|text|string|.*_str|.*_string|message|msg|prefix|suffix|label|title|word|line|sep|separator|delimiter|description|tag|scope|key|char|fmt|format"
  text:
    names: "text|doc|docstring|content|contents|source|document|lines?|version|.*_version"
    values:
      - '"first line\nsecond line\n"'
      - '"1.2.3"'
      - '"2020-01-31"'
      - '"12:30:45"'
      - '"2020-01-31T12:30:45Z"'
      - '"user@example.com"'
      - '"https://example.com/a/b?x=1#top"'
      - '"192.168.0.1"'
      - "'{\"a\": [1, 2]}'"
      - '"CamelCaseWord"'
      - '"snake_case_word"'
      - '"  padded  "'
      - '"-12.5"'
      - '"a,b,c"'
      - '"key=value"'
      - '"<b>bold</b>"'
      - '"héllo wörld"'
  size:
    names: "size|.*_size|.*features|.*channels|.*_dim|d_.*|dim_.*|n.?heads?|num_.*|units|n_.*|depth|.*classes"
  shape:
    names: "shape|.*_shape|dims|sizes|size"
  bytes:
    types: [bytes, bytearray, AnyStr, ByteString]
    names: ".*bytes|buf|payload|blob"
    values: ['b"abc"', 'b""', 'bytes(range($count))', 'bytearray(b"ab")']
  counted:
    values: ["list(range($count))"]
  complex:
    types: [complex]
    values: ["1 + 2j"]
  nested:
    types: [nested, structure, nest]
    names: "structure|nest|.*tree|.*_structure|obj|value|data|o"
    values:
      - '{"a": $int, "b": [$int, $int]}'
      - "[$int, [$int, $int]]"
      - "($int, ($str, $float))"
      - "Pair($int, $int)"
      - "collections.OrderedDict(b=$int, a=$int)"
      - 'collections.defaultdict(list, a=[$int])'
      - "SimpleNamespace(a=$int, b=$str)"
      - '[{"a": $int}, Pair($int, [$int])]'
      - "Record($str, $int)"
      - "{$int, 5}"
      - "collections.deque([$int, $int])"
      - "Colour.RED"
      - "object()"
  iterable:
    types: [Iterator, Generator, iterator, generator]
    names: "iterable|iterator|it|items|seq|sequence|xs|values|elements|numbers|lst"
    values: ["[3, 1, 2]", "range(5)", "iter([1, 2, 3])", '["b", "a"]', "(n * n for n in range(4))"]
  slice:
    types: [slice]
    names: "item|idx|index|key"
    values: ["slice($int, $int)", "slice(None, $int)", "slice($int, None)", "slice(None, None, 2)"]
  function0:
    values: ["lambda: $int", "lambda: None", "lambda: $array", "list", "failing", "async_double"]
  function1:
    names: "predicate|pred|key|key_fn|.*_filter|filter_fn|transform|criterion|mapper"
    values:
      - "lambda x: x"
      - "lambda x: x * 2"
      - "lambda x: x > 1"
      - "lambda x: True"
      - "lambda x: False"
      - "lambda x: None"
      - "lambda x: (x, x)"
      - "str"
      - "failing"
  function2:
    values: ["lambda a, b: a + b", "lambda a, b: a", "lambda a, b: a * b", "lambda a, b: (a, b)", "lambda a, b: a < b"]
  function:
    types: [FunctionType, partial]
    names: "f|fn|func|function|.*_fn|.*_func|.*_function|callback|hook|handler|closure|factory|.*_factory|body|method"
    values:
      - "lambda x: x * 2"
      - "lambda *args, **kwargs: args[0]"
      - "lambda *args, **kwargs: None"
      - "lambda a, b: a + b"
      - "lambda: $int"
      - "lambda *args: args"
      - "add_numbers"
      - "functools.partial(add_numbers, 1)"
      - "failing"
  type:
    types: [type, Type, class]
    names: "cls|klass|.*_class|.*_cls|type|.*_type|tp|annotation"
    values: [int, str, Record, float, list, dict, bool, Colour, Pair, "typing.List[int]", "typing.Optional[int]",
             "typing.Dict[str, int]", "typing.Tuple[int, str]", "typing.Union[int, str]", datetime.datetime, Decimal, uuid.UUID]
  path:
    types: [PathLike, path, Path, filename, directory]
    names: ".*path|.*file_?name|f|fname|.*dir|.*directory|dirname|folder|src|dst|.*_file|root|logdir"
    values:
      - 'text_file("data.txt", "1,2\n3,4\n")'
      - '"new.txt"'
      - 'filled_folder("folder")'
      - 'Path(text_file("data.txt", $str))'
      - 'Path("new") / "file.txt"'
      - 'Path(filled_folder("folder"))'
      - 'filled_folder("folder") + "/*"'
      - 'os.path.abspath("new")'
  file:
    types: [IO, TextIO, BinaryIO, file, StringIO, BytesIO, IOBase]
    names: "f|fp|file|fileobj|stream|.*_file|buffer|out|writer|reader"
    values: ["io.StringIO($text)", "io.BytesIO()", "io.StringIO()", "io.BytesIO($bytes)"]
  encoding:
    names: "encoding|charset"
    values: ['"utf-8"', '"ascii"', '"latin-1"']
  pattern:
    types: [Pattern, regex]
    names: "pattern|regex|.*_re"
    values: ['"[a-z]+"', 're.compile("a")', '"*"']
  url:
    names: "url|uri|link|.*_url"
    values: ['"https://example.com/a/b.txt?x=1"']
  date:
    types: [date, Date]
    names: "date|.*_date|start|end|day"
    values:
      - "datetime.date(2020, 1, 31)"
      - "datetime.date(2020, 2, 29)"
      - "datetime.date(2021, 3, 15)"
      - "datetime.date(2021, $size, $count)"
  datetime:
    types: [datetime, DateTime]
    names: "dt|datetime|when|timestamp|time"
    values:
      - "datetime.datetime(2020, 1, 31, 12, 30)"
      - "datetime.datetime(2021, 6, 1, tzinfo=datetime.timezone.utc)"
      - "datetime.time(12, 30)"
  timezone:
    types: [tzinfo, timezone]
    values: [datetime.timezone.utc, "datetime.timezone(datetime.timedelta(hours=$int))"]
  timedelta:
    types: [timedelta]
    names: "delta|duration|timeout"
    values: ["datetime.timedelta(milliseconds=1)", "datetime.timedelta(days=$int)"]
  decimal:
    types: [Decimal]
    values: ['Decimal("1.5")', "Decimal($int)", 'Decimal("-0.25")']
  rare:
    types: [Fraction, UUID]
    values: ["Fraction(1, 3)", "uuid.UUID(int=1)", 'float("inf")', 'float("nan")', "..."]
  exception:
    types: [Exception, BaseException]
    names: "e|exc|err|error|exception"
    values: ['ValueError("bad")', 'KeyError("a")']
  context:
    types: [ContextManager]
    values: ["contextlib.nullcontext()", "contextlib.nullcontext($int)"]
  module:
    types: [module, ModuleType]
    values: [itertools]
  view:
    types: [memoryview]
    values: ["memoryview($bytes)"]
  frame:
    types: [FrameType]
    values: ["(n for n in [1]).gi_frame"]
  logger:
    types: [Logger]
    names: "logger|log"
    values: ['logging.getLogger("example")']
  code:
    names: "code|script|source|src|expr|expression"
    values:
      - '"x + 1"'
      - '"x = 1"'
      - '"def f(a): return a"'
      - '"import os"'
      - '"class A: pass"'
  syntax:
    types: [AST, expr, stmt]
    names: "node|tree"
    values: ["ast.parse($code).body[0]", "ast.parse($code)", 'ast.parse($code, mode="eval").body']

actions:
  +iterator: ["list(itertools.islice($self, 8))"]
  +returns: ["yielded_and_returned($self)"]
  coroutine: ["asyncio.run($self)"]
  +stream: ["asyncio.run(collected($self))"]
  +async_context: ["asyncio.run(entered_async($self))"]
  +context: ["with $self as entered: pass"]
  function: ["$self($array)", "$self($int)", "$self()", "$self($function)", "$self($int, $int)", "$self($array, $array)"]

views:
  Path: [[$self.as_posix()]]
  StringIO: [[$self.getvalue()]]
  BytesIO: [[$self.getvalue()]]
  OrderedDict: [[list($self.items()), list($self)]]
  deque: [[list($self)]]
  range: [[list($self)]]
  BaseException: [[str($self)]]

inverses:
  encode: decode
  encrypt: decrypt
  dumps: loads
  serialize: deserialize
  compress: decompress
  pack: unpack
  escape: unescape
  quote: unquote
  to_: from_

needs:
  - {reason: needs the network, words: socket urlopen urlerror download connection}
  - {reason: needs another platform, words: platform windows win32 darwin nt macos}
  - {reason: needs another version of Python, words: py2 pyversion}
