"""Rewrites what real papers type, and the strict cleaning refuses, before and after that runs."""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import islice

from certiform.verify.language.syntax import NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.brackets import grouped
from certiform.verify.language.tex.cleaning import MAX_TOKENS, cleaned
from certiform.verify.language.tex.source.stream import DEPTHS
from certiform.verify.language.tex.tokens import Token, spelt, split
from certiform.verify.language.tex.vocabulary import commands

INTERTEXT = r"\intertext"
"""Stands where prose interrupts a display, on a row of its own."""
MATRIX = re.compile(r"\\begin\{(?:[pbBvV]?(?:small)?matrix\*?|array)\}")
BINDERS = {
    **{x: x[1:] for x in commands("sum prod min max inf sup argmin argmax lim limsup liminf")},
    r"\bigcup": "union",
    r"\bigcap": "intersection",
}
"""Each with the `text` of its node."""

_SPELLINGS = {
    r"\to": "rightarrow longrightarrow",
    r"\gets": "leftarrow longleftarrow",
    r"\approx": "approxeq eqsim thickapprox",
    r"\le": "eqslantless",
    r"\ge": "eqslantgtr",
    r"\dots": "hdots dotsi",
    r"\emptyset": "varnothing",
    r"\setminus": "backslash smallsetminus",
    r"\limsup": "varlimsup",
    r"\liminf": "varliminf",
    r"\cdot": "bullet centerdot",
    r"\boxed": "Aboxed cancel bcancel xcancel",
    r"\mbox": "fbox rlap llap clap emph texttt textsl",
    r"\underbrace": "underbracket",
    r"\overbrace": "overbracket",
    r"\eqref": "ref autoref cref Cref cite citep citet nameref",
    r"\implies": "therefore",
    r"\mathbb{R}": "Re",
}
_ALIASES = {each: usual for usual, others in _SPELLINGS.items() for each in commands(others)}
_UNPRINTED = {
    **dict.fromkeys(commands("allowdisplaybreaks noindent centering linebreak nolinebreak"), 0),
    **dict.fromkeys(commands("footnotemark hline mathpunct LARGE huge unboldmath numberthis"), 0),
    **dict.fromkeys(commands("footnote marginpar marginnote todo index raisetag leftroot"), 1),
    **dict.fromkeys(commands("uproot refstepcounter cancelto tikz tikzmark"), 1),
    **dict.fromkeys(commands("rule setlength setcounter"), 2),
}
"""With how many arguments each goes."""
_BOXES = {
    **dict.fromkeys(commands("makebox framebox"), 0),
    **dict.fromkeys(commands("colorbox raisebox parbox"), 1),
    r"\fcolorbox": 2,
}
"""How many arguments come before the text."""
_ITALIC_PROSE = re.compile(r"for|and|where|if|with|otherwise")
_ABBREVIATION = re.compile(r"(?:w\.h\.p|w\.p|s\.t|a\.s|a\.e|i\.e|i\.i\.d)\.")
_MAX_ABBREVIATION = 6
_FONT_SWITCHES = {**known.SWITCHES, r"\it": r"\mathit", r"\tt": r"\mathtt"}
_STATISTIC = re.compile(r"\{?(V|C)\}? ?(?:\\[a-z]+ ?\{)?(ar|ov)")
_JOINING = re.compile(r"\b(?:and|or|if|for|when|where)\b")
_WORD = re.compile(r"[A-Za-z][a-z]{2,}")
_SIDED_BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}
_NAMED = {x[1:]: x for x in BINDERS} | {"Argmin": r"\argmin", "Argmax": r"\argmax"}
_OPERATORS = {*BINDERS, *known.PREFIXES, *known.WORDS_IN, r"\partial", r"\det"}


def tidied(tokens: Sequence[Token]) -> list[Token]:
    """A formula cleared of what only sets type, with its brackets folded."""
    if (
        len(tokens) > MAX_TOKENS
        or sum(len(x.text) for x in tokens if x.text.isalpha()) > MAX_TOKENS
    ):
        raise NotationError(f"a formula has at most {MAX_TOKENS:,} tokens.", tokens[0])
    rewritten = _before(grouped(_with_bars_mended([*_with_prose(tokens)])))
    return [*_with_signs_freed(_after(cleaned(rewritten)))]


def _with_signs_freed(tokens: Sequence[Token]) -> Iterator[Token]:
    """The relations in a bracket that is never closed may be links. None of them is read."""
    for token in tokens:
        yield token
        if token.text in known.BRACKETS and not token.closer:
            for sign in (x for x in _with_signs_freed(token.inside) if x.text in known.RELATIONS):
                yield from (sign, token._replace(inside=()))


def _group(at: Token, inside: Sequence[Token]) -> Token:
    return at.saying("{", *inside)._replace(closer="}")


def _words(at: Token, words: str) -> Token:
    return _group(at, [at.saying(each)._replace(after="nothing") for each in words])


def _with_prose(tokens: Sequence[Token]) -> Iterator[Token]:
    """Words that are typed with no \\text around them, as "w.p." often is, get one."""
    at = depth = 0
    while at < len(tokens):
        token, count = tokens[at], 0
        depth += DEPTHS.get(token.text, 0)
        if depth == 0 and token.text.isalpha():
            ahead = "".join(each.text for each in tokens[at : at + _MAX_ABBREVIATION])
            found = _ABBREVIATION.match(ahead)
            count = len(found[0]) if found else int(bool(_ITALIC_PROSE.fullmatch(token.text)))
        if count:
            yield from (token.saying(r"\text"), token.saying("{"))
            yield from (*tokens[at : at + count], token.saying("}"))
        else:
            yield token
        at += count or 1


def _with_bars_mended(tokens: list[Token]) -> list[Token]:
    """Bars that say on which side they stand, and do not pair up, become plain ones."""
    texts = ["", *(known.ALIASES.get(each.text, each.text) for each in tokens)]
    for plain, sided in _SIDED_BARS.items():
        sizes = {r"\left": sided[0], r"\right": sided[1]}
        places = {
            at: sizes.get(texts[at], "") if text == plain else text
            for at, text in enumerate(texts[1:])
            if text in sided or (text == plain and texts[at] in sizes)
        }
        counts = Counter(places.values())
        for at in places if counts[sided[0]] != counts[sided[1]] else ():
            tokens[at] = tokens[at].saying(plain)
            if texts[at] in sizes:
                tokens[at - 1] = tokens[at - 1].saying(r"\big")
    return tokens


def _before(tokens: Sequence[Token]) -> list[Token]:
    rest, kept = deque(tokens), list[Token]()
    while rest:
        token = rest.popleft()
        if token.text in _ALIASES:
            token = token.saying(_ALIASES[token.text])
        is_enclosed = bool(kept) and kept[-1].text in ("(", "[", "|")
        if MATRIX.fullmatch(token.text) and ("array" not in token.text or is_enclosed):
            kept.append(_matrix(token, rest))
        else:
            kept += _rewritten(token, rest)
    return kept


def _argument(rest: deque[Token]) -> Sequence[Token]:
    """The next one, after any star and options."""
    if rest and rest[0].text == "*":
        rest.popleft()
    while rest and rest[0].text == "[":
        while rest and rest.popleft().text != "]":
            pass
    taken = [rest.popleft()] if rest else []
    return taken[0].inside if taken and taken[0].text == "{" else taken


def _rewritten(token: Token, rest: deque[Token]) -> list[Token]:
    name, following = token.text, [each.text for each in islice(rest, 2)]
    if name in _UNPRINTED or name in _BOXES:
        for _ in range(_UNPRINTED.get(name) or _BOXES.get(name, 0)):
            _argument(rest)
        return _text(token.saying(r"\mbox"), _argument(rest)) if name in _BOXES else []
    if name in (INTERTEXT, r"\shortintertext", r"\noalign"):
        is_prose = any(each.is_letter for each in _argument(rest))
        row = token.saying("\\\\")
        return [row, token.saying(r"\@intertext"), row] if is_prose else []
    if name == r"\eqref":
        _argument(rest)
        return [token.saying(r"\text"), _words(token, "(see)")]
    if name in (r"\underbrace", r"\overbrace"):
        spanned = _group(token, _before(_argument(rest)))
        if rest and rest[0].text in ("_", "^") and rest.popleft():
            if rest and rest[0].text in known.TEXTS | known.UPRIGHT | {r"\substack"}:
                rest.popleft()
            _argument(rest)
        return [spanned]
    if name == r"\substack":
        return [x.saying(known.AND) if x.text == "\\\\" else x for x in _before(_argument(rest))]
    if name == r"\mathbb" and (word := _STATISTIC.match(spelt(islice(rest, 3)))):
        for _ in range(3):
            rest.popleft()
        return [token.saying(r"\mathrm"), _words(token, "".join(word.groups("")))]
    if name in (r"\xrightarrow", r"\xleftarrow"):
        _argument(rest)
        return [token.saying(r"\to")]
    if name == r"\not" and following[:1] != ["="] and rest and rest[0].text in known.RELATIONS:
        sign = rest.popleft()
        return [sign.saying(r"\notin") if sign.text == r"\in" else sign.refused("it is negated.")]
    if name == r"\because":
        return [token.saying(r"\text"), _words(token, "because")]
    if name in known.TEXTS and rest:
        return _text(token, _argument(rest))
    if name in known.BOLD and following[:1] == ["{"] and _WORD.fullmatch(spelt(rest[0].inside)):
        return [token.saying(r"\mathrm")]
    if name == "{" and [x.text for x in token.inside if x.text not in known.UNPRINTED] == [":"]:
        return [token.saying(":")]
    if name == "{" and token.inside and token.inside[0].text in _FONT_SWITCHES:
        font = token.saying(_FONT_SWITCHES[token.inside[0].text])
        return [_group(token, _before([font, _group(token, token.inside[1:])]))]
    return [token._replace(inside=tuple(_before(token.inside))) if token.inside else token]


def _text(command: Token, inside: Sequence[Token]) -> list[Token]:
    """A text that only changes the font of a name, or only holds formulas, is no prose."""
    while len(inside) == 1 and inside[0].text == "{":
        inside = inside[0].inside
    if inside and inside[0].text in _FONT_SWITCHES:
        command = command.saying(r"\textbf") if inside[0].text == r"\bf" else command
        inside = inside[1:]
    if len(inside) == 1 and inside[0].is_letter:
        font = r"\mathbf" if command.text == r"\textbf" else r"\mathrm"
        return [command.saying(font), _group(command, inside)]
    parts = split(inside, "$", r"\(", r"\)")
    if parts[1:] and not any(each.is_letter for words in parts[::2] for each in words):
        formula = _before([each for part in parts for each in part])
        return formula if parts[3:] or parts[0] or parts[-1] else [_group(command, formula)]
    if parts[1:] and not parts[0] and not any(map(_JOINING.search, map(spelt, parts[2::2]))):
        return [
            command,
            _group(command, [command.saying("("), *_before(inside), command.saying(")")]),
        ]
    return [command, _group(command, _before(inside))]


def _matrix(opener: Token, rest: deque[Token]) -> Token:
    closer, inside = opener.text.replace("begin", "end"), list[Token]()
    if "array" in opener.text:
        _argument(rest)
    while rest and (token := rest.popleft()).text != closer:
        if MATRIX.fullmatch(token.text):
            return opener.refused("a matrix within a matrix is not read.")
        inside.append(token)
    return opener._replace(inside=tuple(_before(inside)), closer=closer)


def _after(tokens: Sequence[Token]) -> list[Token]:
    """Each operator becomes one token with no braces, however it was built."""
    kept: list[Token] = []
    for typed in tokens:
        token = typed._replace(inside=tuple(_after(typed.inside))) if typed.inside else typed
        while token.text == "{" and len(token.inside) == 1 and _needs_no_braces(token.inside[0]):
            token = token.inside[0]._replace(after=token.after)
        if token.text in known.WORDS_IN and token.words.replace(" ", "") in _NAMED:
            token = token.saying(_NAMED[token.words.replace(" ", "")])
        if token.text in (r"\min", r"\max") and kept and kept[-1].text == r"\arg":
            token = kept.pop().saying(rf"\arg{token.text[1:]}")
        if token.text == "{" and token.inside and token.inside[0].text in BINDERS:
            is_operator = all(x.text in ("_", "^") for x in token.inside[1::2])
            if is_operator and len(token.inside) % 2:  # As in \mathop{\min_x}.
                kept += token.inside
                continue
        kept.append(token.saying(INTERTEXT) if token.text == r"\@intertext" else token)
    return kept


def _needs_no_braces(token: Token) -> bool:
    return token.text in _OPERATORS or token.text == "{" or token.text.startswith(r"\mathbb{")
