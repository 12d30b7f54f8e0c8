"""Cuts prose into sentences, in a form that regular expressions can search."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from certiform.verify.language.tex.source.document import Display
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.source.stream import DEPTHS, joined
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula
from certiform.verify.review.context.rows import REFERENCE, Numbering

MAX_WORDS = 400
"""Of a sentence. A table or a list of references has no full stops, and is cut."""

_ABBREVIATED = re.compile(
    "ie|eg|cf|eqs?|eqn|st|wrt|resp|al|fig|thm|lem|prop|alg|def|sec|ineq|wp|wlog|viz|vs|iid"
)
_NUMBERED = re.compile(
    r"(?:^| )(lemma|theorem|proposition|corollar|assumption|hypothes|condition|definition"
    r"|algorithm|claim|fact)\w*(?: L(?: ,| and| to)+)*$"
)
_SPELT_OUT = {"corollar": "corollary", "hypothes": "hypothesis"}
_DROPPED = commands(
    "footnote footnotetext thanks index vspace hspace color textcolor includegraphics todo "
    "marginpar Comment COMMENT tcp tcc bibliography bibliographystyle pageref setlength"
)
"""Their first argument is no part of the sentence."""
_LINES = re.compile(
    r"(?i)\\(statex?|require|ensure|input|output|return|kw(?:in|out|data|result)|repeat|until|loop"
    r"|[ule]?(?:for(?:all|each)?|while|if|else?if|else)|end(?:for|while|if|loop))"
)
"""The commands of pseudocode."""
_LISTS = re.compile(r"\\(begin|end)\{\w*(?:enum|item|description|list)\w*\*?\}")
_FULL_STOP = re.compile(r"(?<!\\right)(?<!\.)\.(?:\W|\\[a-z]+(?:\{[^{}]*\})?)*$")
_LETTERS = {r"\L": "L", r"\l": "l", r"\o": "o", r"\ss": "ss"}

Item = Token | Inline | Display | Formula


@dataclass(eq=False)
class Sentence:
    words: list[str] = field(default_factory=list)
    """In small letters. A capital is a `Formula.letter`, L for a reference or C for a citation."""
    tokens: list[Token] = field(default_factory=list)
    """Where each word is."""
    formulas: dict[int, Formula] = field(default_factory=dict)
    references: dict[int, str] = field(default_factory=dict)
    """These two go by the number of the word."""
    labels: list[str] = field(default_factory=list)
    """Those in it, and in its item of a list."""
    stressed: list[str] = field(default_factory=list)
    """What is emphasised."""
    opens: str = ""
    """A paragraph, an item, or a line of pseudocode by its command, such as "for"."""
    depth: int = 0
    """How many lists it is in. In pseudocode, how many braces."""

    @cached_property
    def text(self) -> str:
        """Each word has a blank after it."""
        return "".join(f"{each} " for each in self.words)

    @cached_property
    def _numbers(self) -> dict[int, int]:
        starts = accumulate((len(each) + 1 for each in self.words), initial=0)
        return {start: number for number, start in enumerate(starts)}

    def span(self, found: re.Match[str], group: int | str = 0) -> range:
        """The numbers of the words of a match in the text."""
        start, end = found.span(group)
        return range(self._numbers[start], self._numbers[end]) if start >= 0 else range(0)

    def said(self, span: Iterable[int]) -> str:
        """For the reader."""
        formulas = self.formulas
        parts = (
            f"${spelt(formulas[x].tokens)}$"
            if x in formulas
            else self.references.get(x, self.words[x])
            for x in span
        )
        return " ".join(parts).replace(" - ", "-").replace(" ,", ",")


def words(pattern: str) -> re.Pattern[str]:
    """For a `Sentence.text`. In the pattern too, each word has a blank after it."""
    return re.compile(rf"(?<![^ ])(?:{pattern})")


def group(items: Sequence[object], at: int, opener: str = "{") -> tuple[list[object], int]:
    """What the braces or brackets at this place hold, if there are any, and the place after."""
    closer, depth = "}" if opener == "{" else "]", 0
    if text_at(items, at) == opener:
        for end in range(at, min(at + 10 * MAX_WORDS, len(items))):
            depth += DEPTHS.get(text := text_at(items, end), 0)
            if text == closer and depth <= 0:
                return [*items[at + 1 : end]], end + 1
    return [], at


def text_at(items: Sequence[object], at: int) -> str:
    return item.text if at < len(items) and isinstance(item := items[at], Token) else ""


def _is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


def key_of(items: Iterable[object]) -> str:
    return joined(each for each in items if isinstance(each, Token))


class Cutter:
    def __init__(self, numbering: Numbering, is_code: bool = False) -> None:
        self._numbering, self._is_code = numbering, is_code
        self._found = [Sentence()]
        self._may_end = self._is_joined = False
        self._depth = 0
        self._item_labels: list[str] = []

    def sentences(self, items: Sequence[object]) -> Iterator[Sentence]:
        self._read(items)
        self._stop()
        found, self._found = self._found[:-1], self._found[-1:]
        return iter(found)

    def _read(self, items: Sequence[object]) -> None:
        at = 0
        while at < len(items):
            item, at = items[at], at + 1
            if isinstance(item, Display):
                self._read([*self._numbering.pieces(item)])
            elif isinstance(item, Formula) and item.display:
                self._may_end &= self._last != "D" and not _ABBREVIATED.fullmatch(self._last)
                self._add("D", item.display.opener, item)
                self._may_end = True
                if _FULL_STOP.search(spelt(item.tokens[-12:])):
                    self._stop()
            elif isinstance(item, Inline) and item.tokens:
                self._inline([*item.tokens])
            elif isinstance(item, Token):
                at = self._token(item, items, at)

    @property
    def _last(self) -> str:
        return (self._found[-1].words or [""])[-1]

    def _stop(self, opens: str = "") -> None:
        last, self._may_end = self._found[-1], False
        if last.words or (self._is_code and last.opens not in ("", "paragraph")):
            labels = self._item_labels if self._depth and not self._is_code else []
            self._found.append(Sentence(labels=labels))
        self._found[-1].opens = opens or self._found[-1].opens
        self._found[-1].depth = self._depth

    def _add(self, word: str, at: Token, formula: Formula | None = None) -> None:
        """A full stop or a display ends a sentence, unless a small letter follows it."""
        begins = at.text[0].isupper() or (word in "FRSLCD" and self._last != "D")
        is_ended = self._may_end and begins and not _ABBREVIATED.fullmatch(self._last)
        if is_ended or len(self._found[-1].words) >= MAX_WORDS:
            self._stop()
        sentence = self._found[-1]
        if formula:
            sentence.formulas[len(sentence.words)] = formula
        sentence.words.append(word)
        sentence.tokens.append(at)
        self._may_end = self._is_joined = False

    def _inline(self, tokens: list[Token]) -> None:
        is_stop = tokens[1:] and tokens[-1].text in ".,-" and tokens[-2].text not in r".\right"
        ending = [tokens.pop()] if is_stop else []
        if (
            tokens[0].text in (r"\forall", r"\exists")
            and tokens[1:]
            and not any(each.text == ":" for each in tokens)
        ):
            self._add("for", first := tokens.pop(0))
            self._add("all" if first.text == r"\forall" else "some", first)
        if REFERENCE.fullmatch(tokens[0].text):
            self._read(tokens)
        else:
            formula = Formula.inline(tokens)
            self._add(
                formula.letter, tokens[0].saying("$") if self._last == "D" else tokens[0], formula
            )
        self._read(ending)

    def _token(self, token: Token, items: Sequence[object], at: int) -> int:
        """It takes what belongs to the token, and gives the place after that."""
        text, following = token.text, items[at] if at < len(items) else None
        touches = isinstance(following, Token) and following.after == "nothing"
        if text.isalpha() or text in _LETTERS:
            self._word(token.saying(_LETTERS.get(text, text)), text_at(items, at))
        elif token.is_digit:
            while re.fullmatch(r"\d.*|\.\d", text_at(items, at) + text_at(items, at + 1)[:1]):
                text, at = text + text_at(items, at), at + 1
            self._number(text, token, text_at(items, at))
        elif text == "." and touches and self._is_joined and _is_letter(text_at(items, at)):
            self._found[-1].words[-1] += "." * (
                self._last == "a"
            )  # "i.e." is ie, but "a.s." is no as.
        elif text in (".", "?", "!"):
            self._may_end, self._is_joined = True, False
        elif text in (",", ";", ":", "(", ")"):
            self._add(text, token)
        elif text in ("-", "–"):
            self._is_joined = False
            if self._last == "L" and not text_at(items, at).isalpha():
                self._add("to", token)
            elif self._last in ("F", "S") and text_at(items, at) != "-":
                self._add("-", token)
        elif text in "{}" and self._is_code:
            self._depth += DEPTHS[text]
            if (
                text == "}"
                and self._found[-1].opens in HEADERS
                and self._depth == self._found[-1].depth
            ):
                self._stop()
        elif text.startswith("\\"):
            return self._command(token, items, at)
        elif text not in "{}'":
            self._is_joined = False
        return at

    def _word(self, token: Token, following: str) -> None:
        text, last = token.text, self._last
        if self._is_joined and token.after == "nothing":
            self._found[-1].words[-1] += text.lower()
        elif len(text) == 1 and text not in "aAI" and following not in (".", ")") and last != "(":
            self._add("F", token, Formula([token]))
        else:
            self._add(text.lower(), token)
            self._is_joined = True

    def _number(self, text: str, token: Token, following: str) -> None:
        sentence = self._found[-1]
        self._may_end &= not _ABBREVIATED.fullmatch(self._last)
        if self._is_joined and token.after == "nothing":  # As in (A1).
            sentence.words[-1] += text
        elif noun := _NUMBERED.search(" ".join(sentence.words[-12:])):
            self._reference(f"{_SPELT_OUT.get(noun[1], noun[1])} {text}", token)
        elif self._last == "(" and following == ")" and sentence.words[1:]:
            self._reference(f"({text})", token)
        else:
            self._add(text, token)

    def _reference(self, label: str, token: Token) -> None:
        self._add("L", token)
        self._found[-1].references[len(self._found[-1].words) - 1] = label

    def _command(self, token: Token, items: Sequence[object], at: int) -> int:
        text, sentence = token.text, self._found[-1]
        after_star = at + (text_at(items, at) == "*")
        option, after_option = group(items, after_star, "[")
        argument, end = group(items, after_option)
        self._is_joined &= len(text) == 2 and text[1] in "\"'`^~"
        if text == r"\label":
            (self._item_labels if self._depth and not self._is_code else sentence.labels).append(
                key_of(argument)
            )
        elif text == r"\hyperref":
            self._reference(key_of(option), token)
        elif REFERENCE.fullmatch(text):
            for label in key_of(argument).split(","):
                self._reference(label, token)
            if text.endswith("range"):
                argument, end = group(items, end)
                self._add("to", token)
                self._reference(key_of(argument), token)
        elif "cite" in text.lower():
            self._add("C", token)
            end = group(items, group(items, after_option, "[")[1])[1]
        elif text in _DROPPED and not any(isinstance(each, Display) for each in argument):
            pass
        else:
            if text in (r"\emph", r"\textit", r"\textbf"):
                plain = (x.text.lower() for x in argument if isinstance(x, Token))
                sentence.stressed.append(" ".join(filter(str.isalpha, plain)))
            self._layout(token, option)
            return after_option if text == r"\item" or text.startswith(r"\begin{") else at
        return end

    def _layout(self, token: Token, option: Sequence[object]) -> None:
        text = token.text
        if text == r"\par":
            if self._may_end or self._is_code or not self._last:
                self._stop("" if self._found[-1].opens and not self._last else "paragraph")
        elif self._is_code:
            if line := _LINES.fullmatch(text):
                self._stop(re.sub("^[ul](?=if|else|for)", "", line[1].lower()))
            elif text in (r"\;", "\\\\", r"\item", r"\caption"):
                self._stop("caption" if text == r"\caption" else "state")
        elif edge := _LISTS.fullmatch(text):
            self._depth = max(self._depth + (1 if edge[1] == "begin" else -1), 0)
            self._stop()
        elif text == r"\item":
            self._stop("item")
            self._found[-1].labels = self._item_labels = []
            self._item_labels += [f"({key_of(option).strip('(){}.:').lower()})"] if option else []


HEADERS = ("for", "forall", "foreach", "while", "if", "eif", "elsif", "elseif", "until", "caption")
"""The lines of pseudocode that end with their first argument."""
