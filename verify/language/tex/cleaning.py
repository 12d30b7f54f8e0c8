"""Clears a formula of what only sets type. What cannot be read stays, with the reason."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from certiform.verify.language.syntax import ALMOST_SURELY, BY_DEFINITION, NotationError
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.brackets import bracketed, grouped
from certiform.verify.language.tex.remarks import RELATED
from certiform.verify.language.tex.source.standard import DISPLAYS
from certiform.verify.language.tex.spacing import NOTICEABLE, SPACES, WIDE, width
from certiform.verify.language.tex.tokens import Token, flattened, spelt, split

MAX_TOKENS = 10_000
CONDITION = re.compile(
    "(?i)(?:for(?: all| any| every| each)?|if|when(?:ever)?|where|as long as"
    "|(?:provided|assuming)(?: that)?)$"
)
_CONNECTIVES = {"and": known.AND, "or": r"\lor", "iff": r"\iff", "if and only if": r"\iff"}
_MATH_SHIFTS = ("$", r"\(", r"\)")
_LENGTH = re.compile(r"-? ?[0-9. ]*(?:pt|em|ex|mm|cm|in|mu|\\jot|\\[a-z]*skip(?:amount)?)")
_SHIFTED = re.compile("[a-z] ?[-+] ?[0-9]+")
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*)\}")
_SIDED = {
    r"\left": {"|": r"\lvert", r"\|": r"\lVert", "<": r"\langle"},
    r"\right": {"|": r"\rvert", r"\|": r"\rVert", ">": r"\rangle"},
}
_PAIRS = {"<=": r"\le", ">=": r"\ge", "==": "=", ":=": ":=", "=:": "=:", r"\not=": r"\ne"}
_PAIRS |= {r"\perp\perp": known.INDEPENDENT}
_SURELY = re.compile(r"(?i),? ?\(?(?:a\. ?s\.?|almost surely)\)?[.,]?")
_OVER = {
    **dict.fromkeys((r"\sim", r"\tilde{}", "~"), r"\tilde"),
    **dict.fromkeys((r"\wedge", r"\hat{}", "^"), r"\hat"),
    **dict.fromkeys(("-", r"\bar{}", r"\_", "¯"), r"\bar"),
}
_TAKE_ONE = {"^", "_", r"\sqrt", *known.ACCENTS, *known.FUNCTIONS}
_BOXES = {r"\resizebox": 3, r"\scalebox": 2, r"\multicolumn": 3, r"\IEEEeqnarraymulticol": 3}
"""The last of their arguments is the formula."""
_DEFINING = re.compile(r"(?i)def(?:n|inition)?\.?|df\.?|\\(?:[a-z]*triangle(?:up)?|Delta)")
_QUALIFYING = re.compile(
    r"[cdDpP+?]|st|\\(?:times|math[a-z]+ ?[DELP]|cal ?[DLP])"
    r"|(?i:law|dist\w*\.?|a\.? ?[se]\.?|w\.?h?\.?p.*)"
)
"""Above a relation, these make it one in distribution, up to a constant, or with a probability."""
_INFIX = {r"\over": r"\frac", r"\choose": r"\binom"}


def cleaned(tokens: Sequence[Token]) -> list[Token]:
    if sum(len(each.text) if each.text.isalpha() else 1 for each in tokens) > MAX_TOKENS:
        raise NotationError(f"a formula has at most {MAX_TOKENS:,} tokens.", tokens[0])
    return _surely(_cleaned(_without_dollars(grouped(tokens))))


def _surely(tokens: list[Token]) -> list[Token]:
    """An "a.s." says what holds anyway of what is random. It moves onto its row's relations."""
    kept: list[Token] = []
    signs: list[int] = []
    for token, after in zip(tokens, [*tokens[1:], None], strict=False):
        ends = after is None or after.text in (*known.BLANKS, *known.STOPS, known.FOR_ALL, "\\\\")
        if signs and ends and token.text in known.WORDS_IN and _SURELY.fullmatch(token.words):
            for at in signs:
                kept[at] = kept[at]._replace(words=ALMOST_SURELY)
            while kept[-1].text in (*known.BLANKS, ","):
                kept.pop()
            continue
        if token.text in known.COMPARISONS:
            signs.append(len(kept))
        elif token.text == "\\\\":
            signs.clear()
        kept.append(token)
    return kept


def _without_dollars(tokens: list[Token]) -> list[Token]:
    while tokens[1:] and tokens[0].text == "$":
        stop = [tokens.pop()] if tokens[-1].text in (".", ",") else []
        if tokens[-1].text != "$":
            return tokens + stop
        tokens = tokens[1:-1]
    return tokens


def _cleaned(tokens: Sequence[Token]) -> list[Token]:
    rest, kept, spaced = deque(tokens), list[Token](), 0.0
    while rest:
        token = rest.popleft()
        if (space := width(token, rest)) is not None:
            kept += [token.saying(known.GAP)] if spaced < WIDE <= spaced + space else []
            spaced += space
            continue
        is_argument = any(x.text in _TAKE_ONE for x in kept[-1:]) or any(
            x.text in _INFIX.values() for x in kept[-2:]
        )
        is_first = all(each.text == "\\\\" for each in kept[-2:]) and len(kept) < 3
        for each in _read(token, rest, is_first):
            is_open = each.text == "{" and _only_sets_type(each, kept, rest, is_argument)
            first, *others = each.inside if is_open else [each]
            if spaced:
                first = first._replace(after="wide space" if spaced >= NOTICEABLE else "space")
            kept += [first, *others]
            spaced = 0
    return bracketed(_joined(kept))


def _only_sets_type(
    group: Token, before: Sequence[Token], rest: deque[Token], is_argument: bool
) -> bool:
    """As the braces of {\\log} do, and those of a colour around a relation or around "+ b"."""
    texts = [each.text for each in group.inside]
    if len(texts) == 1 and texts[0] in known.PREFIXES:
        return True
    if is_argument or not texts:
        return False
    if texts[0] in known.SIGNS and before and not (rest and rest[0].text in ("^", "_", "!")):
        # A square bracket may end the degree of a root.
        return before[-1].text not in (*known.OPERATORS, *known.VERBS, "]") or not texts[1:]
    is_sign = len(texts) == 1 and texts[0] in known.OPERATORS
    return is_sign or any(text in known.RELATIONS or text in known.ARROWS for text in texts)


def _joined(tokens: Sequence[Token]) -> list[Token]:
    """Signs that are typed in several characters."""
    joined: list[Token] = []
    for token in tokens:
        last = "".join(each.text for each in joined[-2:])
        if joined and joined[-1].text + token.text in _PAIRS:
            joined[-1] = joined[-1].saying(_PAIRS[joined[-1].text + token.text])
        elif last + token.text == "...":
            joined[-2:] = [joined[-2].saying(r"\dots")]
        else:
            joined.append(token)
    return joined


def _argument(command: Token, rest: deque[Token]) -> Sequence[Token]:
    if not rest:
        raise NotationError(f"{command.text} has no argument.", command)
    token = rest.popleft()
    return token.inside if token.text == "{" else [token]


def _skip(rest: deque[Token], *texts: str) -> bool:
    return bool(rest) and rest[0].text in texts and bool(rest.popleft())


def _skip_option(rest: deque[Token], pattern: re.Pattern[str]) -> None:
    if rest and rest[0].text == "[":
        option, *others = split([rest[at] for at in range(1, min(len(rest), 20))], "]")
        if others and pattern.fullmatch(spelt(option)):
            for _ in range(len(option) + 2):
                rest.popleft()


def _braces(at: Token, inside: Sequence[Token]) -> Token:
    return at.saying("{", *inside)._replace(closer="}")


def _read(token: Token, rest: deque[Token], is_first: bool) -> Sequence[Token]:
    """What stands for the token, and for the arguments that it takes from the rest."""
    name = token.text
    if name in known.UNPRINTED:
        return []
    if name in known.WITH_ARGUMENT or name == r"\addtocounter":
        _skip(rest, "*")
        _skip_option(rest, re.compile(r"\w+"))
        _argument(token, rest)
        if name == r"\addtocounter":
            _argument(token, rest)
        return []
    if name in (r"\tag", r"\intertext", r"\shortintertext"):
        _skip(rest, "*")
        remark = _remark(token.saying(known.REMARK), _argument(token, rest))
        if name == r"\tag":
            return [remark]
        return [remark._replace(closer=name), token.saying("\\\\")]
    if name in (r"\eqno", r"\leqno"):
        tag = []
        while rest and rest[0].text not in (r"\]", "\\\\") and not _ENVIRONMENT.match(rest[0].text):
            tag.append(rest.popleft())
        return [_formula_remark(token, tag)]
    if token.problem:
        return [token]
    if name in known.NOT_STANDARD:
        return [token.refused(unknown(token))]
    if name == "{":
        return _group(token, rest)
    if token.closer:
        return [token._replace(inside=tuple(_cleaned(token.inside)))]
    if name in ("^", "_") and rest and rest[0].text == "{" and not rest[0].inside:
        rest.popleft()
        return []
    if name in _SIDED:
        if _skip(rest, "."):
            return []
        opening = [each.text for each in islice(rest, 2)]
        if is_first and opening in ([r"\{", r"\begin{aligned}"], [r"\{", r"\begin{array}"]):
            rest.popleft()  # It only gathers the rows of a system.
            return []
        if opening == [r"\{", r"\begin{array}"] and (cases := _array_of_cases(rest)):
            return [cases]
        sided = _SIDED[name].get(rest[0].text) if rest else None
        return [rest.popleft().saying(sided)] if sided else []
    if name == "\\\\":
        _skip(rest, "*")
        _skip_option(rest, _LENGTH)
    if name in (r"\[", r"\]", r"\(", r"\)"):
        return [token.saying("\\\\")]
    if environment := _ENVIRONMENT.fullmatch(name):
        return _environment(token, environment[1], environment[2], rest, is_first)
    if name in (r"\underbrace", r"\overbrace"):
        braces = _braces(token, _cleaned(_argument(token, rest)))
        if not _skip(rest, "_" if name == r"\underbrace" else "^"):
            return [braces]
        caption = [*_argument(token, rest)]
        if caption and caption[-1].text in known.TEXTS | known.UPRIGHT:
            caption.append(_braces(token, _argument(token, rest)))
        return [braces, *_caption(token, caption)]
    if name in _BOXES:
        *_, boxed = (_argument(token, rest) for _ in range(_BOXES[name]))
        return [_braces(token, _cleaned(_without_dollars(list(boxed))))]
    if name in (r"\overset", r"\stackrel", r"\underset"):
        return _stacked(token, _argument(token, rest), _cleaned(_argument(token, rest)))
    if name in known.TEXTS | known.UPRIGHT and rest and _SHIFTED.fullmatch(_words([rest[0]])):
        return _cleaned([rest.popleft()])
    if name in known.TEXTS:
        return list(_text(token, _argument(token, rest)))
    if name in known.UPRIGHT | known.BOLD | {r"\mathbb", r"\mathbbm", r"\mathds"}:
        _skip(rest, "*")
        return _font(token, _argument(token, rest))
    return [token]


def _group(group: Token, rest: deque[Token]) -> list[Token]:
    inside = list(group.inside)
    if inside and inside[0].text in known.SWITCHES:
        inside = [inside[0].saying(known.SWITCHES[inside[0].text]), _braces(group, inside[1:])]
    for infix, command in _INFIX.items():
        if len(parts := split(inside, infix)) == 2:
            inside = [group.saying(command), *(_braces(group, part) for part in parts)]
    if inside := _cleaned(inside):
        return [_braces(group, inside)]
    is_spacer = not rest or rest[0].text not in ("^", "_", "{")
    return [] if is_spacer else [group.refused("these braces are empty.")]


def _array_of_cases(rest: deque[Token]) -> Token | None:
    """What authors set by hand, with a brace on the left of an array and none on its right."""
    texts = [each.text for each in rest]
    end = texts.index(r"\end{array}") if r"\end{array}" in texts else 0
    closing = [each for each in texts[end + 1 : end + 6] if each not in SPACES]
    if closing[:2] != [r"\right", "."] or texts[2] != "{":
        return None
    _, opener, _, *inside, _ = (rest.popleft() for _ in range(end + 1))
    return opener.saying(r"\begin{cases}", *_cleaned(inside))._replace(closer=r"\end{cases}")


def _environment(
    token: Token, edge: str, name: str, rest: deque[Token], is_first: bool
) -> list[Token]:
    is_layout = name == "array" and (is_first or edge == "end")
    if not (is_layout or name in DISPLAYS | known.INNER_DISPLAYS):
        if "matrix" in name or name == "array":
            return [token.refused("a matrix of entries is not supported. Declare it, by name.")]
        return [token.refused(f"the environment {name} is not known.")]
    if edge == "begin":
        _skip_option(rest, re.compile("[tbc]"))
        if name.startswith(("alignat", "alignedat", "array", "IEEE")):
            _argument(token, rest)
    if name in DISPLAYS or (is_first and edge == "begin" and name == "split"):
        return [token.saying("\\\\")._replace(words=name if edge == "begin" else "")]
    return [token.saying(known.GAP)] if edge == "end" else []


def _stacked(command: Token, script: Sequence[Token], base: list[Token]) -> list[Token]:
    texts = [each.text for each in base]
    if len(base) == 1 and (texts[0] in known.RELATIONS or texts[0] in known.ARROWS):
        return [_annotated(base[0], script)]
    if command.text == r"\underset":
        return [*base, command.saying("_"), _braces(command, _cleaned(script))]
    if accent := _OVER.get(spelt(script)):
        return [command.saying(accent), _braces(command, base)]
    return [command.refused(f"{command.text} is read only on a relation, or as an accent.")]


def _annotated(sign: Token, script: Sequence[Token]) -> Token:
    """A relation with something above it. Any formula there stays inside the sign."""
    words = _words(script)
    if sign.text == "=" and _DEFINING.fullmatch(words):
        return sign.saying(BY_DEFINITION)
    if sign.text in known.COMPARISONS and _SURELY.fullmatch(words):
        return sign._replace(words=ALMOST_SURELY)
    if _QUALIFYING.fullmatch(words) or sign.text == r"\sim":
        return sign.refused(f"{words} above a relation changes what it means.")
    return sign._replace(inside=(*sign.inside, _formula_remark(sign, script)))


def _formula_remark(at: Token, typed: Sequence[Token]) -> Token:
    """One that is set as a formula from its start."""
    return _remark(at.saying(known.REMARK), [at.saying("$"), *typed, at.saying("$")])


def _caption(brace: Token, typed: Sequence[Token]) -> list[Token]:
    """Words alone only describe."""
    inside = _cleaned(typed)
    is_described = all(x.text in known.WORDS_IN and not RELATED.search(x.words) for x in inside)
    return [] if is_described else [brace.saying(known.CAPTION, *inside)]


def _remark(token: Token, typed: Sequence[Token]) -> Token:
    """Words, with the formulas among them inside, each in braces."""
    formulas = (_braces(token, _cleaned(each)) for each in split(typed, *_MATH_SHIFTS)[1::2])
    problem = next((each.problem for each in flattened(typed) if each.problem), "")
    return token._replace(words=_words(typed), inside=tuple(formulas), problem=problem)


def _words(tokens: Sequence[Token]) -> str:
    """What they print, roughly."""
    printed: list[str] = []
    for token in flattened(tokens):
        runs_on = token.is_letter and any(re.fullmatch(r"\\[a-zA-Z]+", x) for x in printed[-1:])
        if token.after != "nothing" or token.text in SPACES or runs_on:
            printed.append(" ")
        is_style = token.text in known.TEXTS | known.UPRIGHT | known.UNPRINTED | SPACES
        printed.append("" if is_style or token.text == "{" else token.text)
    return " ".join("".join(printed).split())


def _text(command: Token, inside: Sequence[Token]) -> Iterator[Token]:
    """Words, or a condition such as "for $x > 0$" with its formulas."""
    parts = split(inside, *_MATH_SHIFTS)
    opening = _words(parts[0]).lstrip(", ")
    opening = opening or "".join(_words(part).strip(",.; ") for part in parts[2:3])
    is_remark = parts[1:] and opening and not (CONDITION.match(opening) or opening in _CONNECTIVES)
    if is_remark or any(each.problem for each in flattened(inside)):
        yield _remark(command.saying(r"\text"), inside)
        return
    for position, part in enumerate(parts):
        words = _words(part)
        if position % 2:
            yield from _cleaned(part)
        elif CONDITION.match(words.lstrip(", ")):
            yield command.saying(r"\forall")._replace(words=words.lstrip(", ").lower())
        elif (surely := _SURELY.match(words)) and CONDITION.match(words[surely.end() :].lstrip()):
            yield command.saying(r"\text")._replace(words=surely[0])
            yield command.saying(r"\forall")._replace(words=words[surely.end() :].lstrip().lower())
        elif words in (".", ",", ";"):
            yield command.saying(words)
        elif words in known.OPERATOR_NAMES:
            yield command.saying(known.OPERATOR_NAMES[words])
        elif words:
            connective = _CONNECTIVES.get(words.lstrip(", "))
            yield from [command.saying(",")] if connective == known.AND and words[0] == "," else []
            yield command.saying(connective or r"\text")._replace(words="" if connective else words)


def _font(command: Token, inside: Sequence[Token]) -> list[Token]:
    name, words = command.text, _words(inside)
    if name in known.BOLD | {r"\mathbb", r"\mathbbm", r"\mathds"} and words == "1":
        return [command.saying(known.INDICATOR)]
    if name not in known.BOLD | known.UPRIGHT:
        return [command.saying(rf"\mathbb{{{words}}}")]
    if name not in known.BOLD and re.fullmatch(r"\(.*[A-Za-z]{3}.*\)", words):
        return list(_text(command, inside))
    if name not in known.BOLD and re.fullmatch("[A-Za-z][A-Za-z0-9 .-]+", words):
        if words.replace(" ", "") in known.OPERATOR_NAMES:
            return [command.saying(known.OPERATOR_NAMES[words.replace(" ", "")])]
        if CONDITION.match(words) or words in _CONNECTIVES:
            return list(_text(command, inside))
        kind = name if name == r"\operatorname" else r"\mathrm"
        return [command.saying(kind)._replace(words=words)]
    if name in known.UPRIGHT and len(words) == 1 and words.isalpha():
        if words == "E" and name == r"\operatorname":
            return [command.saying(known.EXPECTATION)]
        if words in "Ted" or name == r"\operatorname":
            kind = name if name == r"\operatorname" else r"\mathrm"
            return [command.saying(kind)._replace(words=words)]
        if name in known.ACCENTS:
            return [command, _braces(command, inside)]
        if name == r"\mathrm" and words.isascii():
            return [command.saying(name)._replace(words=words)]
    tokens = [*map(_bold, _cleaned(inside))] if name in known.BOLD else _cleaned(inside)
    if len(tokens) == 1:
        return [each._replace(after="blank") for each in tokens]
    return [_braces(command, tokens)]


def _bold(token: Token) -> Token:
    return token._replace(bold=True, inside=tuple(map(_bold, token.inside)))


def unknown(token: Token) -> str:
    """Why a token has no place where it stands."""
    if token.problem:
        return token.problem
    if token.text in known.REFUSED:
        return f"{token.text} {known.REFUSED[token.text]}"
    if token.text == known.CAPTION:
        return "a caption is read only at a brace that spans whole factors. Put the sign outside."
    if token.text == r"\text":
        fix = r"Put a remark in \tag{...}, and a condition after \forall."
        return f"the words {token.words[:40]!r} cannot be read. {fix}"
    if token.text in known.RELATIONS:
        return "a relation inside brackets cannot be read. A condition starts with \\forall."
    if re.fullmatch(r"\\[a-zA-Z@]+", token.text) and token.text not in _PLACED:
        return f"the macro {token.text} is not known. Define it with \\newcommand, or write it out."
    return f"{token.text} is not expected here."


_PLACED = {*known.ARROWS, *known.PRODUCTS, r"\forall", r"\and", r"\land", r"\lor", r"\star"}
