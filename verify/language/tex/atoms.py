"""Numbers, names and their scripts: the part of the grammar that the rest is built on."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Self

from certiform.verify.language.spelling import canonical
from certiform.verify.language.syntax import Node, NotationError, inverse, is_word, name, number
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.brackets import MAX_NESTING, TOO_DEEP, barred
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.spacing import is_spaced
from certiform.verify.language.tex.tokens import Token, spelt, split
from certiform.verify.language.text.tokens import MAX_DIGITS

MAX_DEPTH = 2 * MAX_NESTING
"""A bracket counts twice: as a factor, and as what it holds."""
_LAYOUT = ("&", "\\\\", known.GAP, known.REMARK)
_WIDE = (*known.PREFIXES, r"\frac", r"\sqrt", r"\lvert", r"\lVert", r"\langle")
_NAMING = {*known.WORDS_IN, *known.LETTERS, *known.ACCENTS}
_LABELS = {r"\infty": "inf", r"\max": "max", r"\min": "min", r"\sup": "sup", r"\inf": "inf"}


class Atoms:
    """A place in the tokens of one side, or of one bracket."""

    def __init__(
        self, tokens: Sequence[Token], where: Token, captions: list[Node], depth: int = 0
    ) -> None:
        """What is written at braces is added to `captions`."""
        self._tokens = barred([x for x in tokens if x.text not in _LAYOUT or x.problem])
        self._end = (self._tokens[-1] if self._tokens else where).saying("")
        self._captions, self._depth, self._at = captions, depth, 0
        if depth > MAX_DEPTH:
            raise NotationError(TOO_DEEP, where)

    def whole(self) -> Node:
        raise NotImplementedError

    def _within(self, tokens: Sequence[Token], where: Token) -> Self:
        return type(self)(tokens, where, self._captions, self._depth + 1)

    def _read(self, tokens: Sequence[Token], where: Token) -> Node:
        return self._within(tokens, where).whole()

    def _ahead(self, count: int = 0) -> Token:
        at = self._at + count
        return self._tokens[at] if 0 <= at < len(self._tokens) else self._end

    def _take(self, *texts: str) -> Token | None:
        return self._advance() if self._ahead().text in texts else None

    def _advance(self) -> Token:
        token = self._ahead()
        if token.problem:
            raise NotationError(token.problem, token)
        self._at += 1
        return token

    def _unexpected(self) -> NotationError:
        token = self._ahead()
        return NotationError(unknown(token) if token.text else "something is missing here.", token)

    def _argument(self) -> Sequence[Token]:
        """As TeX takes one: a group, or a single token."""
        if not self._ahead().text or self._ahead().text in (*known.BRACKETS, "^", "_"):
            raise NotationError("braces are needed here, as in x^{(n + 1)/2}.", self._ahead())
        token = self._advance()
        if token.text == "{":
            return token.inside
        if token.text in known.ACCENTS or token.text in (r"\frac", r"\sqrt"):
            start = self._at - 1
            self._at += 2 if token.text == r"\frac" else 1
            return self._tokens[start : self._at]
        return [token]

    def _script_argument(self) -> Sequence[Token]:
        token, after = self._ahead(), self._ahead(1)
        is_joined = after.after == "nothing"
        if token.is_digit and is_joined and (after.is_digit or self._has_decimals(1)):
            raise NotationError("TeX takes one digit only. Put the number in braces.", token)
        is_operand = after.is_digit or after.is_letter or after.text in (*known.LETTERS, r"\frac")
        if token.text in known.SIGNS and is_joined and is_operand:
            raise NotationError("TeX raises the sign alone. Use braces, as in x^{-1}.", token)
        if token.is_letter:
            self._refuse_word()
        return self._argument()

    def _has_decimals(self, count: int = 0) -> bool:
        return self._ahead(count).text == "." and self._ahead(count + 1).is_digit

    def _number(self) -> Node:
        start, digits = self._ahead(), self._digits()
        while self._thousands_follow() and 0 < len(digits) and not digits.startswith("0"):
            self._take("{")
            digits += self._digits()
        if self._has_decimals():
            self._advance()
            digits = f"{digits or 0}.{self._digits()}"
        after = self._ahead()
        if re.match("0[0-9]", digits) or after.is_digit or self._has_decimals():
            raise NotationError(r"this is no plain number. Write 1000, 0.05 or 2 \cdot 3.", start)
        exponent = self._ahead(2 if self._ahead(1).text in known.SIGNS else 1)
        is_joined = all(each.after == "nothing" for each in (after, self._ahead(1), exponent))
        if (after.words or after.text) in ("e", "E") and exponent.is_digit and is_joined:
            raise NotationError(r"write 1e-6 as 10^{-6}, or a product with spaces.", start)
        if len(digits) > MAX_DIGITS:
            raise NotationError(f"a number has at most {MAX_DIGITS:,} digits.", start)
        return number(digits, start)

    def _digits(self) -> str:
        digits = ""
        while self._ahead().is_digit and (not digits or self._ahead().after == "nothing"):
            digits += self._advance().text
        return digits

    def _thousands_follow(self) -> bool:
        is_comma = spelt([self._ahead()]) == "{,}"
        if not is_comma and not is_spaced(self._ahead()):
            return False
        following = [self._ahead(at + 1 if is_comma else at) for at in range(5)]
        digits = list(takewhile(lambda each: each.is_digit, following))
        is_plain = all(each.after == "nothing" for each in digits[1:3])
        return is_plain and (len(digits) == 3 or (len(digits) > 3 and is_spaced(digits[3])))

    def _refuse_word(self) -> None:
        """Letters with no space between them are a product, unless they spell something."""
        first = 0
        while self._ahead(first).after == "nothing" and self._ahead(first - 1).is_letter:
            first -= 1
            if first < -12:
                break
        word = self._ahead(first).text
        while (token := self._ahead(first + len(word))).is_letter and token.after == "nothing":
            word += token.text
            if len(word) > 25:
                break
        if (word[1:] and word in known.NO_PRODUCTS) or any(
            each in word for each in known.FUNCTION_WORDS
        ):
            fix = r"Write a command such as \log or \mu, or \mathrm{...}; or part them by spaces."
            raise NotationError(
                f"TeX reads {word} as a product of letters. {fix}", self._ahead(first)
            )

    def _starts_name(self) -> bool:
        token = self._ahead()
        return token.is_letter or token.text in _NAMING

    def _letter(self) -> Node:
        """A name without its scripts."""
        if self._ahead().is_letter:
            self._refuse_word()
        token = self._advance()
        typed = spelt([token])
        if token.text in known.ACCENTS:
            inner = self._read(argument := self._argument(), token)
            stem = inner.args[0] if inner.op == "index" else inner
            if stem.op != "name":
                raise NotationError(f"{token.text} is read only on one letter, as a name.", token)
            accented = _suffixed(stem, known.ACCENTS[token.text], rf"{typed}{{{stem.typed}}}")
            accented = replace(accented, at=argument[0])
            return _indexed(accented, inner) if inner.op == "index" else accented
        if token.words:
            return self._upright(token)
        if unicodedata.decomposition(token.text[-1]).startswith(("<super>", "<sub>", "<font>")):
            raise NotationError(f"write {token.text} in plain LaTeX.", token)
        letter = canonical(known.LETTERS.get(token.text, token.text))
        fonts = ["bold"] * token.bold + ["variant"] * (token.text == rf"\var{letter}")
        return name(letter, token, typed, " ".join(fonts))

    def _upright(self, token: Token) -> Node:
        words, label = token.words, re.sub("[ -]", "_", token.words)
        if words == "e":
            return Node("euler", token)
        if words == "d":
            raise NotationError(r"a differential is read only in \frac{d}{dx}(...).", token)
        is_alone = len(self._tokens) == 1
        follows = self._at > 1 and self._ahead(-2).text not in (*known.SIGNS, *known.PRODUCTS, "/")
        precedes = self._starts_name() or self._ahead().is_digit or self._ahead().text in _WIDE
        is_prose = (" " in words and not is_alone) or (
            token.text == r"\text" and (follows or precedes)
        )
        if is_prose or not re.fullmatch(r"[A-Za-z]\w*", label, re.ASCII):
            raise NotationError(unknown(token.saying(r"\text")._replace(words=words)), token)
        if words in known.WORDS or words.replace(" ", "") in known.WORDS:
            raise NotationError(f"the operator {words} is not supported.", token)
        font = "operator" if token.text == r"\operatorname" else "upright"
        return name(label, token, spelt([token]), "bold" if token.bold else font)

    def _scripts(self) -> tuple[Sequence[Token] | None, Sequence[Token] | None]:
        """The subscript and the superscript, in either order."""
        scripts: dict[str, Sequence[Token]] = {}
        while sign := self._take("_", "^"):
            if sign.text in scripts:
                raise NotationError("a double script is ambiguous. Use brackets: (x^2)^3.", sign)
            scripts[sign.text] = self._script_argument()
        return scripts.get("_"), scripts.get("^")

    def _with_scripts(self, base: Node, is_name: bool) -> Node:
        start = self._at
        base = self._primed(base, is_name)
        lower, upper = self._scripts()
        if lower is not None:
            base = self._lowered(base, lower, is_name)
        if upper is None:
            base = self._primed(base, is_name)
            if self._ahead().text != "^" or self._at == start:
                return base
            _, upper = self._scripts()
        return self._raised(base, upper or (), is_name)

    def _primed(self, base: Node, is_name: bool) -> Node:
        while prime := self._take("'"):
            if not is_name:
                raise NotationError(r"a prime is read only as part of a name. Write ^\top.", prime)
            base = _marked(base, "'", "'")
        return base

    def _lowered(self, base: Node, script: Sequence[Token], is_name: bool) -> Node:
        where, typed = script[0] if script else self._end, f"_{{{spelt(script)}}}"
        if not is_name and spelt(script) == "+":
            return Node("call", base.at, (base, number("0", where)), "max")
        parts = split(script, ",")
        if len(script) == 2 and script[0].text == "1" and script[1].is_letter:
            parts = [[each] for each in script]  # Nobody writes 1t for a product.
        while is_name and base.op == "name" and parts and (word := _word(parts[0])):
            typed_word = f"{base.typed}_{{{spelt(parts.pop(0))}}}"
            base = name(f"{base.text}_{word}", base.at, typed_word, base.font)
        if not parts:
            return base
        indices = tuple(self._subscript(part, where) for part in parts)
        index = Node("list", where, indices) if indices[1:] else indices[0]
        typed = re.sub(r"^_\{(\w)\}$", r"_\1", typed)
        return _indexed(base, Node("index", where, (base, index), "_", typed=base.typed + typed))

    def _subscript(self, script: Sequence[Token], where: Token) -> Node:
        if word := _word(script):
            return Node("word", where, text=word)
        if script[1:] and all(each.is_letter or each.text in known.LETTERS for each in script):
            names = tuple(self._read([each], where) for each in script)
            letters = "".join(each.text for each in names)
            is_label = is_word(letters)
            return Node(
                "word" if is_label else "letters", where, () if is_label else names, letters
            )
        return self._read(script, where)

    def _raised(self, base: Node, script: Sequence[Token], is_name: bool) -> Node:
        where, typed = script[0] if script else self._end, spelt(script)
        if typed in (r"\top", r"\mathrm{T}", r"\text{T}"):
            return Node("transpose", where, (base,))
        if typed in (r"-\top", r"- \top"):
            return Node("transpose", where, (inverse(base, where),))
        marks = {**known.MARKS, r"\prime": "'"}
        is_mark = bool(script) and all(each.text in marks for each in script)
        word = where.words if len(script) == 1 and len(where.words) > 1 else ""
        if is_mark or (re.fullmatch("[A-Za-z]+", word) and is_name and base.label != "e"):
            if not is_name or (base.label == "e" and typed in known.SIGNS):
                raise NotationError(f"^{typed} is read only on a name, as part of it.", where)
            mark = "".join(marks[each.text] for each in script) if is_mark else word
            return _marked(base, mark, f"^{{{typed}}}" if len(typed) > 1 else f"^{typed}")
        is_enclosed = len(script) == 1 and where.text in ("[", r"\{")
        if is_name and base.label != "e" and is_enclosed:
            raise NotationError(
                "write x^{(t)} for an index. For a power, drop the brackets.", where
            )
        exponent = self._read(script, where)
        if is_name and base.label != "e" and len(script) == 1 and where.text == "(":
            if any(each.op in ("frac", "over", "call", "pow") for each in exponent.walk()):
                raise NotationError("x^{(...)} is an index. For a power, drop the brackets.", where)
            parts, typed = (base, exponent.bare), f"{base.typed}^{{{typed}}}"
            return _indexed(base, Node("index", where, parts, "^", typed=typed))
        return Node("pow", base.at, (base, exponent))


def _word(script: Sequence[Token]) -> str:
    """A subscript that can be no index, as it goes in a name."""
    if len(script) != 1 or script[0].problem:
        return ""
    (token,) = script
    if token.text == "{":
        return _word(token.inside)
    if token.text in known.WORDS_IN and len(token.words) > 1:
        return re.sub(r"\W+", "_", token.words, flags=re.ASCII)
    return _LABELS.get(token.text) or known.MARKS.get(token.text, "")


def _indexed(base: Node, index: Node) -> Node:
    """The index on this base, with the label that it has there."""
    script = index.args[1]
    parts = script.args if script.op == "list" else (script,)
    is_plain = all(x.op in ("name", "word", "letters") or x.text.isdecimal() for x in parts)
    label = "_".join([base.label, *(x.text for x in parts)]) if is_plain and base.label else ""
    return replace(index, at=base.at, args=(base, script), label=label, font=base.font)


def _suffixed(letter: Node, suffix: str, typed: str) -> Node:
    stem, underscore, word = letter.text.partition("_")
    return name(f"{stem}{suffix}{underscore}{word}", letter.at, typed, letter.font)


def _marked(base: Node, mark: str, typed: str) -> Node:
    """x_i^* is the i-th of x^*."""
    if base.op == "name":
        return _suffixed(base, mark, base.typed + typed)
    return _indexed(_marked(base.args[0], mark, typed), replace(base, typed=base.typed + typed))
