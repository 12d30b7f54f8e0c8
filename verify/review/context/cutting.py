"""Cuts prose into sentences, and pseudocode into lines."""

import re
from collections.abc import Iterable, Sequence

from certiform.verify.language.tex.source.document import FULL_STOP, Display
from certiform.verify.language.tex.source.prose import Inline
from certiform.verify.language.tex.source.standard import commands
from certiform.verify.language.tex.source.stream import DEPTHS, joined
from certiform.verify.language.tex.tokens import Token, spelt
from certiform.verify.review.context.formulas import Formula
from certiform.verify.review.context.rows import REFERENCE, Numbering
from certiform.verify.review.context.sentences import Sentence

MAX_WORDS = 200
"""Of a sentence. A table or a list of references has no full stops, and is cut."""
MAX_ARGUMENT = 4_000
"""Tokens in which the brace that closes a title or a footnote is looked for."""

_ABBREVIATED = re.compile("ie|eg|cf|eq[ns]?|st|wrt|resp|al|fig|thm|lem|prop|alg|def|sec|wp|wlog|vs")
_NUMBERED = re.compile(
    r"\b(lemma|theorem|proposition|corollar|assumption|hypothes|condition|definition|algorithm"
    r"|claim|fact)\w*(?: L(?: ,| and| to)+)*$"
)
_SPELT_OUT = {"corollar": "corollary", "hypothes": "hypothesis"}
_DROPPED = commands(
    "footnote footnotetext thanks index vspace hspace color textcolor includegraphics todo "
    "marginpar Comment COMMENT tcp tcc bibliography bibliographystyle pageref setlength"
)
"""Their first argument is no part of the sentence."""
_PSEUDOCODE = re.compile(
    r"(?i)\\[ul]?(statex?|require|ensure|input|output|return|kw(?:in|out|data|result)|repeat|until"
    r"|for(?:all|each)?|while|e?if|else?if|else|end(?:for|while|if)|caption)"
)
_HEADERS = ("for", "forall", "foreach", "while", "if", "eif", "elsif", "elseif", "until", "caption")
"""The lines of pseudocode that end with their first argument."""
_LISTS = re.compile(r"\\(begin|end)\{\w*(?:enum|item|description|list)\w*\*?\}")
_LETTERS = {r"\L": "L", r"\l": "l", r"\o": "o", r"\ss": "ss"}
_QUANTIFIERS = {r"\forall": "all", r"\exists": "some"}


def text_at(items: Sequence[object], at: int) -> str:
    return item.text if at < len(items) and isinstance(item := items[at], Token) else ""


def group(items: Sequence[object], at: int, opener: str = "{") -> tuple[list[object], int]:
    """What the braces or brackets at this place hold, if there are any, and the place after."""
    closer, depth = "}" if opener == "{" else "]", 0
    depths = DEPTHS | {opener: 1, closer: -1}
    if text_at(items, at) == opener:
        for end in range(at, min(at + MAX_ARGUMENT, len(items))):
            if not isinstance(items[end], Token | Inline):
                break  # A display is never part of a title or a key, where it would be lost.
            depth += depths.get(text := text_at(items, end), 0)
            if text == closer and depth <= 0:
                return [*items[at + 1 : end]], end + 1
    return [], at


def key_of(items: Iterable[object]) -> str:
    return joined(each for each in items if isinstance(each, Token))


class Cutter:
    def __init__(self, numbering: Numbering, is_code: bool = False) -> None:
        self._numbering, self._is_code = numbering, is_code
        self._done: list[Sentence] = []
        self._sentence = Sentence()
        self._may_end = False
        """After a full stop or a display."""
        self._in_word = False
        self._depth = 0
        self._item_labels: list[str] = []

    def sentences(self, items: Sequence[object]) -> list[Sentence]:
        self._read(items)
        self._stop()
        done, self._done = self._done, []
        return done

    def _read(self, items: Sequence[object]) -> None:
        at = 0
        while at < len(items):
            item, at = items[at], at + 1
            if isinstance(item, Display):
                self._read([*self._numbering.pieces(item)])
            elif isinstance(item, Formula) and item.display:
                self._add("D", item.display.opener, item)
                self._may_end = True
                if FULL_STOP.search(spelt(item.tokens[-12:])):
                    self._stop()
            elif isinstance(item, Inline) and item.tokens:
                self._inline([*item.tokens])
            elif isinstance(item, Token):
                at = self._token(item, items, at)

    @property
    def _last(self) -> str:
        return (self._sentence.words or [""])[-1]

    def _stop(self, opens: str = "") -> None:
        sentence, self._may_end = self._sentence, False
        if sentence.words or (self._is_code and sentence.opens not in ("", "paragraph")):
            self._done.append(sentence)
            is_item = self._depth and not self._is_code
            self._sentence = Sentence(labels=self._item_labels if is_item else [])
        self._sentence.opens, self._sentence.depth = opens or self._sentence.opens, self._depth

    def _add(self, word: str, at: Token, formula: Formula | None = None) -> None:
        """A sentence ends at a full stop or a display, if what follows looks like a beginning."""
        begins = self._last != "D" if word.isupper() else at.text[0].isupper()
        is_ended = self._may_end and begins and not _ABBREVIATED.fullmatch(self._last)
        if is_ended or len(self._sentence.words) >= MAX_WORDS:
            self._stop()
        sentence = self._sentence
        if not sentence.words and sentence.opens not in _HEADERS:
            sentence.depth = self._depth
        if formula:
            sentence.formulas[len(sentence.words)] = formula
        sentence.words.append(word)
        sentence.tokens.append(at)
        self._may_end = self._in_word = False

    def _inline(self, tokens: list[Token]) -> None:
        """A quantifier at its start, and punctuation at its end, belong to the sentence."""
        texts = [each.text for each in tokens]
        is_stop = texts[1:] and texts[-1] in ".,-" and texts[-2] not in (".", r"\right")
        ending = [tokens.pop()] if is_stop else []
        if texts[0] in _QUANTIFIERS and tokens[1:] and ":" not in texts:
            self._add("for", tokens[0])
            self._add(_QUANTIFIERS[texts[0]], tokens.pop(0))
        if REFERENCE.fullmatch(tokens[0].text):
            self._read(tokens)
        else:
            formula = Formula.inline(tokens)
            self._add(formula.letter, tokens[0], formula)
        self._read(ending)

    def _token(self, token: Token, items: Sequence[object], at: int) -> int:
        """It takes what belongs to the token, and gives the place after that."""
        text, following = token.text, text_at(items, at)
        if text.isalpha() or text in _LETTERS:
            self._word(token.saying(_LETTERS.get(text, text)), following)
        elif token.is_digit:
            while re.match(r"\.?\d", text_at(items, at) + text_at(items, at + 1)):
                text, at = text + text_at(items, at), at + 1
            self._number(text, token, text_at(items, at))
        elif text.startswith("\\"):
            return self._command(token, items, at)
        elif text == "." and self._in_word and _is_initial(items, at):
            self._sentence.words[-1] += "." * (self._last == "a")  # So "a.s." is not "as".
        elif text in "{}" and self._is_code:
            self._depth += DEPTHS[text]
            if self._sentence.opens in _HEADERS and self._depth == self._sentence.depth:
                self._stop()
        elif text not in "{}'":
            self._sign(token, following)
        return at

    def _sign(self, token: Token, following: str) -> None:
        text, self._in_word = token.text, False
        if text in ".?!":
            self._may_end = True
        elif text in ",;:()":
            if text == "(" and self._may_end and re.fullmatch("i+|i?v|[b-e]", following):
                self._stop()
            self._add(text, token)
        elif text in "-–" and self._last == "L" and not following.isalpha():
            self._add("to", token)
        elif text in "-–" and self._last in ("F", "S") and following != "-":
            self._add("-", token)

    def _word(self, token: Token, following: str) -> None:
        text = token.text
        is_name = len(text) == 1 and text not in "aAI" and following not in (".", ")")
        if self._in_word and token.after == "nothing":
            self._sentence.words[-1] += text.lower()
        elif is_name and self._last != "(":  # As in "f is L-smooth", with no dollars.
            self._add("F", token, Formula([token]))
        else:
            self._add(text.lower(), token)
            self._in_word = True

    def _number(self, text: str, token: Token, following: str) -> None:
        before = self._sentence.words
        if self._in_word and token.after == "nothing":  # As in (A1).
            before[-1] += text
        elif noun := _NUMBERED.search(" ".join(before[-12:])):
            self._reference(f"{_SPELT_OUT.get(noun[1], noun[1])} {text}", token)
        elif self._last == "(" and following == ")" and before[1:]:
            self._reference(f"({text})", token)
        else:
            self._add(text, token)

    def _reference(self, label: str, token: Token) -> None:
        self._add("L", token)
        self._sentence.references[len(self._sentence.words) - 1] = label

    def _citation(self, token: Token) -> None:
        """The Lemma 2 of another paper is not ours."""
        sentence, last = self._sentence, len(self._sentence.words) - 1
        at = last - (self._last in ("in", "of", "from", ","))
        if " " in sentence.references.get(at, "") and self._last != ",":
            sentence.words[at] = "C"
            del sentence.references[at]
        self._add("C", token)

    def _command(self, token: Token, items: Sequence[object], at: int) -> int:
        text = token.text
        option, after_option = group(items, at + (text_at(items, at) == "*"), "[")
        argument, end = group(items, after_option)
        self._in_word &= text[1:] in ('"', "'", "`", "^", "~")
        if text == r"\label":
            self._sentence.labels.append(key_of(argument))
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
            self._citation(token)
            end = group(items, group(items, after_option, "[")[1])[1]
        elif text not in _DROPPED:
            if text in (r"\emph", r"\textit", r"\textbf"):
                plain = (x.text.lower() for x in argument if isinstance(x, Token))
                self._sentence.stressed.append(" ".join(filter(str.isalpha, plain)))
            self._layout(text, key_of(option))
            return after_option if text == r"\item" or text.startswith(r"\begin{") else at
        return end

    def _layout(self, text: str, option: str) -> None:
        if text in (r"\begin{document}", r"\maketitle"):
            self._stop("paragraph")
        elif text == r"\par":
            if self._may_end or self._is_code or not self._last:
                self._stop("" if self._sentence.opens and not self._last else "paragraph")
            self._may_end = bool(self._last) and self._last.isalpha()
        elif self._is_code:
            if line := _PSEUDOCODE.fullmatch(text):
                self._stop(command := line[1].lower())
                if command in ("else", "repeat"):
                    self._stop()
            elif text in (r"\;", "\\\\", r"\item"):
                self._stop("state")
        elif edge := _LISTS.fullmatch(text):
            self._depth = max(self._depth + (1 if edge[1] == "begin" else -1), 0)
            self._stop()
        elif text == r"\item":
            self._stop("item")
            self._item_labels = [f"({option.strip('(){}.:').lower()})"] if option else []
            self._sentence.labels = self._item_labels


def _is_initial(items: Sequence[object], at: int) -> bool:
    """Whether a single letter follows a full stop directly, as in "i.e."."""
    item = items[at] if at < len(items) else None
    return isinstance(item, Token) and item.is_letter and item.after == "nothing"
