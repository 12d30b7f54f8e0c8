"""What a paper's prose says of its names, as $A \\in \\mathbb{R}^{d \\times d}$ does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from certiform.verify.language.syntax import Mention, Node, NotationError, Prose
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import cleaned
from certiform.verify.language.tex.grammar import Grammar
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.tokens import Token, spelt, split

_TELLING = re.compile(r"\\(?:in|succ\w*|prec\w*|to|rightarrow|mapsto)|[∈⪰⪯]")
_ORDERED = (r"\succeq", r"\preceq", r"\succ", r"\prec")
_MAPS = (r"\to", r"\rightarrow", r"\longrightarrow", r"\mapsto")
_SETS = {"R": "real", "Z": "integer", "N": "integer", "C": "complex", "S": "matrix"}
_SIGNS = re.compile(r"[-+*]+|\\(?:[lg]e|star) ?[0-9]*|[<>] ?0")
"""A script such as this narrows a set of numbers, and is no size."""
_MATRICES = re.compile(r"(?:\\math[a-z]+ ?)?\{? ?(?:M|Mat|GL|Sym)\}? ?_.*\( ?\\mathbb\{[RC]\} ?\)")
"""Such as M_n(ℝ)."""
_BEFORE = re.compile(r"\b(?:(matrix|vector) |(matri|vector)(?:ces|s) (?:(?:\$|,|and) )*)$")
_AFTER = re.compile(
    r"(?:(?:\$|,|and) )*(?:be|is|are|denotes?) "
    r"(?:(?!(?:of|in|for|to|with|by|not|and|that)\b)[\w$]+ ){0,5}"
    r"(matri|vector)(?:x|ces|s)? (?!space|norm|field|size|valued|dimension)"
)
"""As in "matrices $A$ and $B$", and in "let $A$ be a symmetric matrix". A $ is any formula."""
_NEAR_WORDS = 12


def prose_of(inlines: Iterable[Inline]) -> Prose:
    """The nearest formula is last."""
    found: dict[str, list[Mention]] = {}
    for inline in inlines:
        for key, mention in _mentions(inline):
            found.setdefault(key, []).append(mention._replace(reach=inline.reach))
    return found


@lru_cache(maxsize=1 << 16)
def _mentions(inline: Inline) -> list[tuple[str, Mention]]:
    """Each under its name. One of x_t or x(t) is also under x_, for all that are like it."""
    found: list[tuple[str, Mention]] = []
    noun = _noun(inline)
    if noun or any(_TELLING.fullmatch(each.text) for each in inline.tokens):
        with suppress(NotationError):
            tokens = cleaned(inline.tokens)
            told = [(split(tokens, *known.RELATIONS)[0], noun, ())] if noun else []
            for names, word, sizes in (*told, *_statements(tokens)):
                for node in _names(names):
                    has_list = any(each.op == "list" for each in node.args)
                    mention = Mention(word, sizes, node.at, spelt(inline.tokens), has_list)
                    found += [(key, mention) for key in _keys(node)]
    return found


def _noun(inline: Inline) -> str:
    """Whether the words around it call it a matrix or a vector."""
    at, sentence = inline.position, inline.sentence
    before, after = (
        "".join(f"{each} " if isinstance(each, str) else "$ " for each in parts)
        for parts in (sentence[max(at - _NEAR_WORDS, 0) : at], sentence[at + 1 : at + _NEAR_WORDS])
    )
    is_subject = not re.search(r"\b(?:of|in|on|at|by|to|with|from) $", before)
    found = _BEFORE.search(before) or (is_subject and _AFTER.match(after))
    return "" if not found else "vector" if "vector" in found.groups() else "matrix"


def _statements(tokens: list[Token]) -> Iterator[tuple[list[Token], str, tuple[Node, ...]]]:
    """What stands for the names, with the kind that is said of them and its sizes."""
    tokens = [x for x in tokens if x.text not in (*known.BLANKS, known.FOR_ALL)]
    signs = [each for each in tokens if each.text in (*known.RELATIONS, ":")]
    sides = split(tokens, *known.RELATIONS, ":")
    names = sides[0]
    for position, (sign, side) in enumerate(zip(signs, sides[1:], strict=True), 1):
        own, *later = split(side, ",", known.AND) if signs[position:] else [side]
        if sign.text == r"\in" and own and (kind := _kind(own)):
            yield names, *kind
        elif sign.text in _ORDERED:
            yield names if sign.text.startswith(r"\succ") else own, "matrix", ()
        elif sign.text == ":" and any(each.text in _MAPS for each in signs[position:][:1]):
            yield names, "function", ()
        if later:
            names = side[len(own) + 1 :]
        elif sign.text not in ("=", ":="):
            names = []


def _kind(tokens: Sequence[Token]) -> tuple[str, tuple[Node, ...]] | None:
    """Of the members of a set."""
    first, *rest = tokens[:-1] if tokens[1:] and tokens[-1].text in known.STOPS else tokens
    if _MATRICES.match(spelt(tokens)):
        return "matrix", ()
    scripts = dict(zip((x.text for x in rest[::2]), rest[1::2], strict=False))
    if len(rest) != 2 * len(scripts) or not scripts.keys() <= {"^", "_"}:
        return None
    word, upper = _numbers(first), scripts.get("^")
    size = upper.inside if upper and upper.text == "{" else [upper] if upper else []
    if word in ("", "complex", "matrix"):
        return (word, ()) if word else None
    if not size or _SIGNS.fullmatch(spelt(size)):
        return word, ()
    parts = split(size, r"\times")
    word = "vector" if len(parts) == 1 else "matrix" if len(parts) == 2 else "tensor"
    try:
        return word, tuple(Grammar(part, first, []).whole() for part in parts)
    except (NotationError, NotImplementedError):
        return word, ()


def _numbers(token: Token) -> str:
    """What a set without its scripts holds."""
    while token.text == "{" and len(token.inside) == 1:
        (token,) = token.inside
    letter = token.text.removeprefix(r"\mathbb{").removesuffix("}")
    if letter != token.text or token.bold or token.text == r"\Re":
        return _SETS.get("R" if token.text == r"\Re" else letter, "")
    items = split(token.inside, ",")
    if token.text == r"\{":
        first, *later = split(token.inside, r"\dots")
        if later and first and all(each.is_digit or each.text == "," for each in first):
            return "integer"
        return "real" if _are_numbers(items) else ""
    if token.text in ("[", "(") and token.closer and len(items) == 2:
        return "real"
    return "integer" if token.text == "[" and len(items) == 1 else ""


def _are_numbers(items: Sequence[Sequence[Token]]) -> bool:
    return all(x.is_digit or x.text in (*known.SIGNS, r"\pm") for item in items for x in item)


def _names(tokens: Sequence[Token]) -> Iterator[Node]:
    for item in split(tokens, ","):
        if item and item[0].text != r"\dots":
            with suppress(NotationError, NotImplementedError):
                yield Grammar(item, item[0], []).whole()


def _keys(node: Node) -> Iterator[str]:
    yield from filter(None, [node.label])
    if node.op == "mul" and [each.op for each in node.args] == ["name", "bracket"]:
        yield f"{node.args[0].label}_"
    elif node.op in ("index", "pow") and node.args[0].label:
        is_label = node.args[1].op == ("word" if node.op == "index" else "number")
        yield from [] if is_label else [f"{node.args[0].label}_"]
