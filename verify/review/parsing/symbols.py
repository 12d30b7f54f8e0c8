"""Names and scripts as papers type them. The lowest layer of the lenient grammar."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, pairwise
from typing import Self

from certiform.verify.language.syntax import Node, NotationError, name
from certiform.verify.language.tex import vocabulary as known
from certiform.verify.language.tex.cleaning import unknown
from certiform.verify.language.tex.relations import Relations
from certiform.verify.language.tex.tokens import Token, flattened, spelt, split
from certiform.verify.review.parsing.bars import paired
from certiform.verify.review.parsing.tidying import BINDERS
from certiform.verify.review.parsing.trees import binder, functional, opaque

MAX_READINGS = 20_000
"""Of brackets and scripts in one link. A reading that fails may be tried again in another way."""
BLACKBOARD = re.compile(r"\\mathbb\{([A-Za-z])\}")
_NUMBER_SETS = "RNZQCS"
_ASYMPTOTIC = re.compile(
    r"(?:O|o|Theta|Omega)(?:cal|scr|bb|tilde|hat)*(?:_\w+)?|poly(?:_?log)?|(?i:big_?o)"
)
_UNNAMED = re.compile(r"(?i)const(?:ants?)?\.?|.*\bterms?\b ?(?![0-9A-Z]).*|h\.o\.t\.?|o\.?w\.?")
_ITALIC_WORD = re.compile(r"(?=.*[aeiou])[A-Za-z][a-z]{3,}")
_MAX_WORD = 25
_MARKS = ("*", "+", "-", r"\star", r"\dagger", r"\perp", r"\circ", r"\#", r"\sharp", r"\ddagger")
_HIDING = known.commands("dots pm mp approx lesssim gtrsim simeq asymp ll gg")


class Symbols(Relations):
    def __init__(
        self, tokens: Sequence[Token], where: Token, captions: list[Node], depth: int = 0
    ) -> None:
        super().__init__(paired(tokens), where, captions, depth)
        self._readings = count()
        self._outer = frozenset[str]()
        """The names that are bound around this place."""

    def _within(self, tokens: Sequence[Token], where: Token) -> Self:
        if next(self._readings) > MAX_READINGS:
            raise NotationError("this formula is too involved to read.", where)
        inner = super()._within(tokens, where)
        inner._readings, inner._outer = self._readings, self._outer
        return inner

    def verbatim(self, tokens: Sequence[Token]) -> tuple[str, list[Node]]:
        """What is typed, and the names in it, for a script or a condition that has no grammar."""
        names: dict[str, Node] = {}
        for token in flattened(tokens):
            if token.is_letter or token.text in known.LETTERS:
                with suppress(NotationError):
                    names[token.text] = self._read([token], token)
        return re.sub(r" (?![A-Za-z])|(?<![A-Za-z]) ", "", spelt(tokens)), [*names.values()]

    def _script(self, tokens: Sequence[Token], where: Token) -> Node:
        with suppress(NotationError):
            return self._read(tokens, where)
        ends = split(tokens, ":")
        if len(ends) == 2 and all(ends):
            return functional("#:#", where, *(self._read(each, where) for each in ends))
        return self._label(tokens, where)

    def _label(self, tokens: Sequence[Token], where: Token) -> Node:
        """A script such as "t,*", which is known only by how it is typed."""
        for token in flattened(tokens):
            if token.problem or token.text in _HIDING or is_macro(token):
                raise NotationError(unknown(token), token)
        for letter, bracket in pairwise(x for x in flattened(tokens) if x.text != "{"):
            if bracket.text == "(" and _ASYMPTOTIC.fullmatch(letter.text.lstrip("\\")):
                raise NotationError(f"{letter.text}(...) hides a constant.", letter)
        if not tokens:
            raise NotationError("something is missing here.", where)
        text, names = self.verbatim(tokens)
        return binder(f"script:{text}", where, (), (), Node("list", where, tuple(names)))

    def _starts_name(self) -> bool:
        return super()._starts_name() or _is_blackboard(self._ahead())

    def _join_word(self) -> None:
        """Letters in italics that spell a word, as in "log" or "Regret", become one token."""
        word = ""
        while (token := self._ahead(len(word))).is_letter and len(word) < _MAX_WORD:
            if word and token.after != "nothing":
                break
            word += token.text
        if not word[1:] or (self._ahead(-1).is_letter and self._ahead().after == "nothing"):
            return
        bracket = self._ahead(len(word))
        is_called = bracket.text in (*known.ROUND, "_", "^")
        is_divergence = word == "KL" and any(x.text in ("|", r"\|") for x in bracket.inside)
        is_noun = _ITALIC_WORD.fullmatch(word) and any(x > y for x, y in pairwise(word.lower()))
        if word in known.OPERATOR_NAMES and (is_called or word[2:]):
            joined = self._ahead().saying(known.OPERATOR_NAMES[word])
        elif is_divergence or is_noun or (word[2:] and word in known.NO_PRODUCTS):
            joined = self._ahead().saying(r"\mathrm")._replace(words=word)
        else:
            return
        self._tokens[self._at : self._at + len(word)] = [joined]

    def _letter(self) -> Node:
        token = self._ahead()
        if found := BLACKBOARD.fullmatch(token.text):
            self._advance()
            return name(f"{found[1]}bb", token, token.text)
        if token.text not in known.ACCENTS or self._is_on_a_name():
            return super()._letter()
        self._advance()
        return functional(f"{token.text}{{#}}", token, self._read(self._argument(), token))

    def _is_on_a_name(self) -> bool:
        """Whether the accent ahead is. Over anything else it may be a mean or an estimate."""
        inside = self._ahead(1).inside if self._ahead(1).text == "{" else ()
        while len(inside) == 1 and inside[0].text == "{":
            inside = inside[0].inside
        rest = [x for before, x in pairwise(inside) if before.text not in ("_", *known.ACCENTS)]
        return all(each.text in ("_", "'") for each in rest)

    def _upright(self, token: Token) -> Node:
        if _UNNAMED.fullmatch(token.words):
            raise NotationError(f"{token.words!r} may stand for another value each time.", token)
        is_spelt = re.fullmatch(r"[A-Za-z]\w*(?:[ -]\w+)?", token.words, re.ASCII)
        is_verb = token.text == r"\text" and token.words.islower() and self._starts_name()
        if not is_spelt or is_verb or token.words in ("e", "d"):
            return super()._upright(token)
        font = "operator" if token.text == r"\operatorname" else "upright"
        label = re.sub("[ -]", "_", token.words)
        return name(label, token, spelt([token]), "bold" if token.bold else font)

    def _named(self, letter: Node, is_name: bool, is_enclosed: bool) -> Node:
        start = self._at
        head = self._with_scripts(letter, is_name and letter.op == "name")
        if not self._bracket_ahead():
            return head
        is_entry = head.op == "index" and letter.text in ("Theta", "Omega")
        if _ASYMPTOTIC.fullmatch(letter.text) and not is_entry:
            raise NotationError(f"{letter.shown}(...) hides a constant.", letter.at)
        is_operator = letter.font == "operator" and letter.text[0].islower() and self._at == start
        stem = head.args[0] if head.op == "pow" and head.args[1].op == "name" else head
        if not is_operator and (is_enclosed or stem.op not in ("name", "index")):
            return head
        return self._with_scripts(Node("apply", head.at, (head, *self._arguments())), False)

    def _arguments(self) -> Sequence[Node]:
        """In the bracket ahead."""
        raise NotImplementedError

    def _script_argument(self) -> Sequence[Token]:
        script = super()._script_argument()
        while len(script) == 1 and script[0].text == "{":
            script = script[0].inside
        return script

    def _refuse_word(self) -> None:
        """After a script of one letter, as in x_ie_i, letters spell nothing."""
        if self._ahead(-1).text not in ("_", "^"):
            super()._refuse_word()

    def _subscript(self, script: Sequence[Token], where: Token) -> Node:
        with suppress(NotationError):
            return super()._subscript(script, where)
        return self._script(script, where)

    def _raised(self, base: Node, script: Sequence[Token], is_name: bool) -> Node:
        texts = [each.text for each in script]
        if texts == ["T"] and (script[0].bold or base.op == "transpose"):
            return Node("transpose", script[0], (base,))
        is_mark = len(texts) == 1 and texts[0] in _MARKS
        if is_mark and base.op != "euler" and not (is_name and texts[0] in known.MARKS):
            return functional(f"#^{texts[0]}", script[0], base)
        if texts[:1] in ([r"\otimes"], [r"\odot"], [r"\circ"]):
            return opaque(f"#^{{{texts[0]}#}}", script[0], base, self._read(script[1:], script[0]))
        indices = split(script[0].inside if texts == ["("] else script, ",")
        if is_name and indices[1:]:
            items = tuple(self._script(each, script[0]) for each in indices)
            return Node("index", base.at, (base, Node("list", script[0], items)), "^")
        if is_name and texts[1:] and texts[0] in ("*", r"\star") and texts[1] in ("2", r"\top"):
            return self._raised(self._raised(base, script[:1], True), script[1:], False)
        return super()._raised(base, script, is_name)

    def _number_space(self) -> Node:
        """A set such as ℝ^d, where it stands as a value."""
        token = self._advance()
        lower, upper = self._scripts()
        sign = "" if lower is None else f"_{{{self.verbatim(lower)[0]}}}"
        if upper is None or spelt(upper) in ("+", "++"):
            return opaque(token.text + sign + (f"^{spelt(upper)}" if upper else ""), token)
        sizes = [self._read(each, token) for each in split(upper, r"\times")]
        template = r"\times".join("#" * len(sizes))
        return opaque(f"{token.text}{sign}^{{{template}}}", token, *sizes)

    def _braced(self, is_enclosed: bool) -> Node:
        """The braces of {f(x)}^2 and of {x^k}^\\top change nothing for a reader."""
        group, is_raised = self._ahead(), self._ahead(1).text == "^"
        texts = [each.text for each in group.inside]
        is_bold = all(each.bold for each in group.inside) and not {*texts} & {*known.SIGNS}
        is_value = texts[-1:] == ["("] and not {*texts} & {*known.OPERATORS} and is_raised
        if texts and not group.problem and (is_bold or (is_value and len(texts) in (2, 4))):
            first = group.inside[0]._replace(after=group.after)
            self._tokens[self._at : self._at + 1] = paired([first, *group.inside[1:]])
            return self._factor(is_enclosed)
        if is_raised and texts[-2:-1] == ["^"] and len(texts) in (3, 5):
            inner = self._read(self._advance().inside, group)
            if inner.op == "pow":
                return self._with_scripts(Node("bracket", group, (inner,)), False)
            self._at -= 1
        node = super()._braced(is_enclosed)
        is_doubled = node.op == "bracket" and node.text == "{" and node.args[0].op == "list"
        return replace(node.args[0], follows=node.follows) if is_doubled else node


def is_number_space(token: Token) -> bool:
    found = BLACKBOARD.fullmatch(token.text)
    return found is not None and found[1] in _NUMBER_SETS


def _is_blackboard(token: Token) -> bool:
    is_taken = token.text in known.PREFIXES or is_number_space(token)
    return bool(BLACKBOARD.fullmatch(token.text)) and not is_taken


def is_macro(token: Token) -> bool:
    """Whether it is a command that nothing here knows, even as a mark in a script."""
    is_command = bool(re.fullmatch(r"\\[a-zA-Z@]+", token.text))
    return is_command and not any(token.text in each for each in _KNOWN)


_KNOWN = (
    *(known.LETTERS, known.ACCENTS, known.PREFIXES, known.RELATIONS, known.REFUSED, _MARKS),
    *(
        BINDERS,
        known.BRACKETS,
        known.WORDS_IN,
        known.PRODUCTS,
        known.commands("frac sqrt binom setminus cup cap and land lor forall oslash quad"),
    ),
)
