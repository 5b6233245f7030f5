"""Reads limits from a docstring's entry for a parameter."""

from __future__ import annotations

import ast
import contextlib
import math
import re
import sys
from typing import Callable

from .limits import ANY, DTYPES, INTEGERS, MAX_RANK, MAX_SIZE, Interval, Limits, shape_of

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?![\w*/^]|\.\d)"
END = rf"{NUMBER}|[-+]?(?:inf(?:inity|ty)?|∞)"
STRING = r"""(?<!\w)(?:"[^"]{0,32}"|'[^']{0,32}')(?!\w)"""
AXES = r"[(\[]([^()\[\]]*)[)\]]"
SHAPED = re.compile(
    rf"(?:\bshaped?|\bsize|\bdimensions?)(?: is| of| must be| should be)?[ :=]*"
    rf"((?:{AXES},? ?(?:or )?)+)",
    re.IGNORECASE,
)
ARRAY = re.compile(r"array|tensor|matri[xc]|vector", re.IGNORECASE)
COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6}
COUNT = rf"(\d+|{'|'.join(COUNTS)})"
HEDGED = re.compile(r"\b(if|when|unless|usually|typically|e\.g|example|such as|not|can|may|each)\b")
RELATIONS = {
    ">=": "at least|greater than or equal to|no less than|>=|≥",
    "<=": "at most|less than or equal to|no (?:more|greater) than|<=|≤",
    ">": "(?:greater|larger) than|>",
    "<": "(?:less|smaller) than|<",
}
WORDS = {
    "int": "int|integer", "float": "float|real|number|double|numeric|scalar|floating point",
    "bool": "bool|boolean|flag", "str": "str|string", "bytes": "bytes", "complex": "complex",
    "None": "none", "dict": "dict|dictionary", "Mapping": "mapping", "list": "list",
    "tuple": "tuple|pair", "set": "set", "Iterable": "iterable", "Callable": "callable|function",
    "ArrayLike": "array|array[-_ ]?like|vector|matrix", "ndarray": "(np.|numpy[. ])?(nd)?array",
    "Sequence": "sequence",
}  # fmt: skip

Lookup = Callable[[str], str]  # the plain form of a type that is written as code; or ""


def _plain(text: str) -> str:
    return re.sub(r":\w+:(?=`)|[`~$]", "", text).replace("\\in", "in").strip()


def alternatives(text: str) -> list[str]:
    """Splits at commas, bars and "or" outside brackets and strings."""
    parts, depth = [""], 0
    for token in re.split(rf"({STRING}|\bor\b|[][(){{}},|])", text):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        if depth == 0 and token in (",", "|", "or"):
            parts.append("")
        else:
            parts[-1] += token
    return [part.strip() for part in parts if part.strip()]


def _one_type(text: str, lookup: Lookup) -> str:
    if re.fullmatch(rf"{STRING}|\{{.*\}}", text):
        with contextlib.suppress(ValueError, SyntaxError):
            values = ast.literal_eval(f"[{text.strip('{}')}]")
            return f"Literal[{', '.join(map(repr, values))}]"
        return documented_type(text.strip("{}"), lookup)
    whole, _, item = re.sub(r"^an? ", "", text).partition(" of ")
    for name, words in WORDS.items():
        if re.fullmatch(f"({words})s?", whole, re.IGNORECASE):
            inner = _one_type(item, lookup) if item else ""
            if inner and name in ("list", "set", "Iterable", "Sequence", "tuple"):
                name += f"[{inner}{', ...' * (name == 'tuple')}]"
            name = "list | tuple" if name == "Sequence" else name
            arrays = whole.lower() == "sequence" and "numpy" in sys.modules
            return name + " | ndarray" * arrays
    return "" if item else lookup(whole)


def documented_type(text: str, lookup: Lookup) -> str:
    """ "int or list of int, optional" in the plain form; "" unless every word is understood."""
    text = re.sub(r",? *(optional|required|defaults?\b.*|dtype=\S+)|\.$", "", text)
    text = re.sub(r" \[(shape|scalar)\b.*", "", text)
    text = re.sub(rf"(?<= of ){COUNT} (?=[a-z]{{3}})", "", text)
    text = re.sub(r"(?:\bof |\bwith )?" + SHAPED.pattern, "", text, flags=re.IGNORECASE)
    text = re.sub(r"(?<![\w\]])\([^()]*\)|\b\d+[- ]?(element\b|[dD]\b|x\d+|(?=tuple))", "", text)
    text = re.sub(r"\b(positive|non-?negative)\b| (in|between) .*|[<>]=? *[\d.]+", "", text)
    found = [_one_type(part, lookup) for part in alternatives(text)]
    return " | ".join(dict.fromkeys(found)) if all(found) else ""


def _shapes(text: str) -> list[str]:
    found = [
        shape_of([axis for axis in re.split(r",| x |×", axes) if axis.strip()])
        for axes in re.findall(AXES, text)
        if "," in axes or re.fullmatch(r"\d+|[A-Z]|n_\w+| x |", axes.strip())
    ]
    return found if all(found) else []


def _read_shape(kind: str, text: str, is_array: bool, limits: Limits) -> None:
    match = SHAPED.search(kind) or SHAPED.search(text)
    start = rf"(?:[\w. -]*(?:array|tensor|matrix|like)\W*)?((?:{AXES},? ?(?:or )?)+)"
    bare = re.match(start, kind, re.IGNORECASE) or re.match(start, text, re.IGNORECASE)
    named = re.search(r"\((?:\*|\.\.\.|[A-Z]\w{0,5}), ?[^()]*\)(?:,? or \([^()]*\))*", text)
    sizes = re.search(
        r"\b([A-Z\d]+(?: ?[x×] ?[A-Z\d]+)+) (?:\w+ )?(?:array|matrix|tensor)", kind + " " + text
    )
    if match:
        limits.shape = _shapes(match[1])
    elif bare and (is_array or re.search(r"[A-Z]|,\)", bare[1])) and ".0" not in bare[1]:
        limits.shape = _shapes(bare[1]) if "[" not in bare[1] or bare.start(1) else []
    elif named and is_array:
        limits.shape = _shapes(named[0])
    elif sizes:
        limits.shape = [shape_of(re.split("[x×]", sizes[1]))]
    limits.shape = [shape for shape in limits.shape if shape]


def _read_length(text: str, limits: Limits) -> None:
    match = re.search(
        rf"^(?:an? )?{COUNT}[- ](?:element|item|tuple|vector)\b|\bof length {COUNT}\b(?! or)"
        rf"|^(?:an? )?(?:sequence|list|tuple) of {COUNT} (?!or|to|[dD]\b)|\blength[- ]{COUNT} "
        rf"|^(?:an? )?\w+ (?:containing|with) {COUNT} (?:value|element|item|number)s",
        text,
        re.IGNORECASE,
    )
    word = match[match.lastindex or 0].lower() if match else ""
    size = COUNTS.get(word) or int(word or 0)
    if 0 < size <= MAX_SIZE:
        limits.length = Interval(size, size)


def _number(text: str) -> float:
    return float(re.sub("∞|infty", "inf", text))


def _range(sentence: str) -> Interval:
    bracketed = re.search(
        rf"\b(?:in|within|range|interval|between):? (?:of )?([\[(]) ?({END}), ?({END}) ?([\])])",
        sentence,
    )
    if bracketed:
        low, high = _number(bracketed[2]), _number(bracketed[3])
        opens = bracketed[1] == "(" and low > -math.inf, bracketed[4] == ")" and high < math.inf
        return Interval(low, high, *opens) if low < high else ANY
    between = re.search(
        rf"\b(?:between|from|range(?: of| from)?) ({NUMBER}) (?:and|to) ({NUMBER})", sentence
    )
    if between and float(between[1]) < float(between[2]):
        return Interval(float(between[1]), float(between[2]))
    found = ANY
    for relation, words in RELATIONS.items():
        lead = r"(?:\bbe|\band|^|^\w+,?) ?(?:strictly )?"
        match = re.search(rf"{lead}(?:{words}) ?({NUMBER})(?![ -](?!and)[a-z])", sentence)
        found = found.narrowed(relation, float(match[1])) if match else found
    signed = re.search(
        r"(?:^|\bbe |\ban? |, )(?:strictly )?(positive|non-?negative)"
        r"(?= (?:int|float|number|real|scalar|value)| *[.,;)]|$)",
        sentence,
    )
    return found.narrowed(">" if signed[1] == "positive" else ">=", 0) if signed else found


def _read_choices(text: str, firm: Limits, usual: Limits) -> None:
    item = rf"(?:{STRING}|{NUMBER}|None|True|False)"
    joint = r"(?: \([^()]*\))?(?:,? or |,? and |, ?| ?\| ?)"
    lead = r"(?i:one of|either|options are|choices are|choose from|values are|must be|can be)"
    match = re.search(rf"{lead}(?: the following)?:? [\[({{]?({item}(?:{joint}{item})+)(.*)", text)
    match = match or re.search(rf"(?:^|: )({STRING}(?:(?: ?\| ?|,? or |, ){STRING})+)(.*)", text)
    words = re.search(
        r"(?i:one of):? [\[({]?(\w+(?:, \w+)+(?:,? (?:or|and) \w+)?)[\])}]?(?:\.|$)", text
    )
    if match:
        listed = re.sub(rf"({STRING})| \([^()]*\)", r"\1", match[1])
        is_open = re.match(r"(?: \([^()]*\))?,? ?(or|and|etc|\.\.\.)|, ", match[2])
        with contextlib.suppress(ValueError, SyntaxError):
            values = [repr(ast.literal_eval(each)) for each in re.findall(item, listed)]
            (usual if is_open or "e.g" in text else firm).choices = values
    elif words:
        usual.choices = [repr(w) for w in re.findall(r"\w+", words[1]) if w not in ("or", "and")]
    elif len(set(re.findall(STRING, text))) > 1:
        usual.choices = [repr(each[1:-1]) for each in re.findall(STRING, text)]
    usual.choices = [choice for choice in usual.choices if not re.search(r"[/~]|\.\.", choice)]


def _guess_array(text: str, usual: Limits) -> None:
    ranks = [
        int(a or b)
        for a, b in re.findall(
            r"\b([0-6])[- ]?(?:[dD]\b|dim\w*\b)(?! vector| point| coord)|[Rr]ank ([0-6])", text
        )
    ]
    words = ("scalar", "vector", "matri(x|ces)")
    ranks = ranks or [n for n, word in enumerate(words) if re.search(rf"(?i)\b{word}\b", text)]
    if ranks and not usual.shape:
        is_open = re.search("at least|or higher|or more", text)
        usual.rank = Interval(min(ranks), math.inf if is_open else min(max(ranks), MAX_RANK))
    older = {"float32": "FloatTensor", "int64": "LongTensor", "bool": "BoolTensor|boolean"}
    usual.dtype = [d for d in DTYPES if re.search(rf"\b({d}|{older.get(d, d)})\b", text)]
    if not usual.dtype and re.search(r"(array|like|tensor) of int|dtype=int\b", text):
        usual.dtype = INTEGERS[:2]


def shape_section(doc: str, name: str) -> str:
    """The line for a parameter under the heading "Shape:", as PyTorch's docstrings have it."""
    line = re.search(rf"(?is)\bShape:.*?- {name}: ([^\n]*)", doc)
    shapes = re.findall(r"`(\([^()`]*\))`", re.split(r"\bwhere\b", line[1])[0]) if line else []
    return f" Of shape {' or '.join(shapes)}." if shapes else ""


def in_passing(doc: str, name: str) -> str:
    """What a docstring's running text says of a parameter: "q is between 0 and 100"."""
    verb = r"(?:is|are|(?:must|should|(?:is|are) \w+ed to) (?:be|lie|have)|lies?|ranges|has|have)"
    inside = r"(?:in|within)(?: the (?:range|interval)(?: of)?)? [\[(]"
    limit = rf"(?:{inside}|(?:between|from) (?={NUMBER}))"
    text = " ".join(_plain(doc.partition(">>>")[0]).split())
    for sentence in _sentences(text):
        said = re.search(
            rf"(?<![\w.]){name}(?: data| values)?,? (?:{verb} )?"
            rf"((?:{limit}[^,()]*(?:,[^,()]*[\])])?"
            rf"|(?:of )?shape \([^()]*\))(?: or\b.*)?)",
            sentence,
        )
        if said and not HEDGED.search(sentence.lower()) and not re.match(r"Returns?:", sentence):
            return f" {said[1]}."
    return ""


def same_form(text: str, others: set[str]) -> tuple[str, str, bool]:
    """For "the same shape as x": x, the shape that both have, and whether that is firm."""
    for sentence in _sentences(_plain(text)):
        match = re.search(r"\bsame (shape|length) as (?:that of |the )?(\w+)(?![.\[']\w)", sentence)
        if match and match[2] in others:
            axes = [f"*{match[2]}"] if match[1] == "shape" else [f"len_{match[2]}", "..."]
            is_open = HEDGED.search(sentence.lower()) or re.search(r"\bor\b|broadcast", sentence)
            return match[2], shape_of(axes), match[1] == "shape" and not is_open
    return "", "", False


def _sentences(text: str) -> list[str]:
    return re.split(r"(?<!e\.g)(?<!i\.e)[.;] ", text)


def _guess_type(kind: str, text: str, firm: Limits, usual: Limits, lookup: Lookup) -> None:
    if not kind:  # "x: A float. …"
        head = re.sub(r"(?i)^(an?|optional) +(optional +)?", "", re.split(r"[.,;:] |\.$", text)[0])
        usual.type = documented_type(head, lookup) if len(head) < 60 else ""
    elif "ArrayLike" in firm.type and not re.search(r"(?i)like|list|sequence", kind):
        usual.type = firm.type.replace("ArrayLike", "ndarray")
    said = firm.type or usual.type
    flat = firm.length.low == firm.length.high and "[" not in said
    if flat and re.search("ArrayLike|ndarray|Iterable", said) and "numpy" in sys.modules:
        usual.shape = [f"({firm.length},)"]


def read(name: str, kind: str, text: str, annotation: str, lookup: Lookup) -> list[Limits]:
    """What the entry states, and what it only suggests."""
    firm, usual = Limits("docstring"), Limits("docstring", firm=False)
    kind, text = _plain(kind), _plain(text)
    firm.type = documented_type(kind, lookup)
    declared = annotation or firm.type or kind
    is_array = bool(ARRAY.search(declared or text))
    lists = re.search(r"(?i)sequence|list|iterable", declared) and "str" not in declared
    if is_array or (lists or not declared) and not re.search("shape|size|dims", name):
        nested = re.search(
            r"(?i)(list|tuple|sequence|dict\w*)(\[| of )\W*[\w.]*(array|tensor)",
            f"{declared} {text}",
        )
        _read_shape(kind, text, is_array, usual if nested or lists and annotation else firm)
    if not firm.shape:
        _read_length(kind, firm)
        _read_length(text, firm)
    if not annotation:
        _guess_type(kind, text, firm, usual, lookup)
    for sentence in [kind, *_sentences(text)]:
        part = usual if HEDGED.search(sentence.lower()) else firm
        if part.range == ANY:
            part.range = _range(sentence.lower())
    if "Literal[" not in declared and not is_array:
        _read_choices(text, firm, usual)
    if is_array or re.search(r"\d-D\b", text):
        _guess_array(f"{kind} {text}", usual)
    elif usual.range == ANY and re.search(r"(?i)\bprobability\b", text):
        usual.range = Interval(0, 1)
    return [firm, usual]
