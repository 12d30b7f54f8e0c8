"""Reads a statement a second time, by a grammar that passes over nothing.

`review` is lenient, and skips the words that it does not know. A verdict on a theorem needs each
word to be in the `lexicon`, and each formula to stand where its role allows: a hypothesis after a
word that supposes, and a conclusion where the sentence asserts it.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.formulas import names_in
from certiform.verify.review.context.roles import stem_of
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.entries import Entry
from certiform.verify.review.theorems import lexicon
from certiform.verify.review.theorems.displayed import stray_in

State = Literal["subject", "let", "if", "under", "for", "where", "verb", "concluded"]
_SUPPOSING = ("let", "if", "under", "for", "where")
_PLAIN_PHRASES = ("convex", "positive", "nonnegative", "nonzero")
_NAMES_A_VALUE = ("minimum", "infimum", "minimiser")
_NEXT_RELATION = re.compile(r"\b[CHE]\b")
_THEN_FOLLOWS = re.compile(r"[^C]*\bthen ")
_HELD = words("holds? |is (?:true|valid|satisfied) ")
_CHOSEN = words("choos\\w+ |chosen |pick\\w* ")
_CALLED = words("[EHKN] (?:is|are|denotes?) (?:the|an?) [^,;C]*$")
_ITEM_TITLE = re.compile(r"\(.*[a-hj-z]{3}.*\)")
_COUNTED = words(
    "(?:for|after|of|over) [FS] (?:iterations|steps|rounds) |number of (?:iterations|steps) [FS] ",
    "[FS] (?:be|is|denotes?) the (?:total )?number of (?:iterations|steps) ",
)
_ANNOUNCES = words(r"following |: $|that $")


class StrayError(Exception):
    """Words that the grammar has no place for."""

    def __init__(self, sentence: Sentence, span: Sequence[int], words: str = "") -> None:
        self.at = sentence.tokens[span[0]]
        super().__init__(words or sentence.said(span))


class Supposition(NamedTuple):
    opener: State
    subject: str
    said: Said | str
    """Or else the label that it cites."""


@dataclass
class Wording:
    conclusions: Collection[Entry]
    defined: Collection[str]
    """The names that are defined or fixed. What a "where" says of one of them is a claim."""
    terms: Collection[str] = ()
    """The words of the paper's own definitions."""
    reach: dict[Entry, list[Supposition]] = field(default_factory=dict)
    """What is supposed for each conclusion."""
    suppositions: list[Supposition] = field(default_factory=list)
    counts: set[str] = field(default_factory=set)
    """The T of "for T iterations"."""
    is_exact: bool = True
    """Whether no word may restrict the statement further than was read."""

    def __post_init__(self) -> None:
        self.open: list[Supposition] = []
        """Those that would reach a conclusion here."""
        self.closed: list[Supposition] = []
        """Those of them that have reached one."""

    def read(self, readings: Sequence[Reading]) -> None:
        """It raises a `StrayError` at the first words that it cannot account for."""
        announced: State = "subject"
        before: list[Supposition] = []
        for reading, following in zip(readings, [*readings[1:], None], strict=True):
            sentence = reading.sentence
            is_item = bool(sentence.depth or sentence.is_numbered)
            self.is_exact &= not any(map(_ITEM_TITLE.fullmatch, sentence.labels))
            if is_item and announced != "let" and (sentence.opens or sentence.is_numbered):
                self.open, self.closed = [*before], []
            scan = _Scan(self, reading, "let" if is_item and announced == "let" else "subject")
            leads_on = following and (following.sentence.depth or following.sentence.is_numbered)
            is_next = (
                following and following.sentence.words[0] == "D" and "following" in sentence.words
            )
            state = scan.run(announces=bool(is_next or (leads_on and not is_item)))
            if not is_item:
                is_told = state in ("let", "if") and sentence.has(_ANNOUNCES)
                announced, before = "let" if is_told else "subject", [*self.open]


def lettered(reading: Reading, conclusions: Collection[Entry], terms: Collection[str]) -> Sentence:
    """With the letters of the lexicon."""
    sentence, spelt = reading.sentence, [*reading.sentence.words]
    pieces = (x for x in lexicon.PIECE.finditer(sentence.text) if x.lastgroup == "aside")
    phrased = reading.understood.difference(reading.moods.harmless, *map(sentence.span, pieces))
    for at, word in enumerate(spelt):
        own = [each for each in (*reading.said, *reading.bounds) if each.at == at]
        if formula := sentence.formulas.get(at):
            own = [each for each in own if not (each.is_kind or each.is_unknown)]
            if any(each.entry in conclusions for each in own):
                spelt[at] = "C"
            elif own:
                is_definition = all(each.entry.role == "definition" for each in own)
                spelt[at] = "E" if is_definition else "H"
            else:
                spelt[at] = "K" if formula.rows else "N"
        elif at in phrased:
            is_known = lexicon.EXACT_PHRASE.match(f"{word} ") or word in terms
            spelt[at] = "P" if is_known and not _is_plain(word) else word
        elif word == "C":
            spelt[at] = "citation"
    return replace(sentence, words=spelt)


def _is_plain(word: str) -> bool:
    found = lexicon.PIECE.match(f"{word} ")
    is_listed = any(x.match(f"{word} ") for x in (lexicon.NAMING, lexicon.SUPPOSING))
    return is_listed or bool(found and found.lastgroup != "word")


class _Scan:
    """Goes through one sentence."""

    def __init__(self, wording: Wording, reading: Reading, state: State) -> None:
        self._wording, self._reading, self._state = wording, reading, state
        self._sentence = lettered(reading, wording.conclusions, wording.terms)
        self._said = [*dict.fromkeys([*reading.said, *reading.bounds])]
        self._span = range(0)
        """The words at hand."""
        self._run: list[Entry] = []
        """The conclusions to which a supposition here is a tail."""
        self._last = ""
        """The latest piece, by its letter or its sign if it has one."""
        self._owed: range | None = None
        """An "if", a subject or a verb whose conclusion has not come yet."""
        self._has_stated = self._has_comma = self._adds = self._is_tail = self._needs_verb = False

    def run(self, announces: bool) -> State:
        """If it `announces` a list, the items give what it owes."""
        sentence, wording, at = self._sentence, self._wording, 0
        pieces = [*lexicon.PIECE.finditer(sentence.text)]
        if not any(each.lastgroup in ("adding", "next", "hence") for each in pieces):
            ended = (x for x in wording.closed if x.opener not in ("let", "under"))
            self._end([*ended])
        while at < len(sentence.text):
            piece = lexicon.PIECE.match(sentence.text, at)
            assert piece
            self._span = sentence.span(piece)
            at = self._take(piece) or piece.end()
        if self._owed and not announces:
            raise StrayError(self._reading.sentence, range(self._owed.start, len(sentence.words)))
        return self._state

    def _need(self, is_allowed: object) -> None:
        if not is_allowed:
            span = self._span
            near = range(span.start, min(span.stop + 2, len(self._sentence.words)))
            raise StrayError(self._reading.sentence, near)

    def _take(self, piece: re.Match[str]) -> int | None:
        """It gives the place where it stopped, if that is not the end of the piece."""
        kind, end = piece.lastgroup or "", None
        match kind:
            case "aside":
                return None
            case "adding":
                self._adds = True
                return None
            case "next" | "hence" | "then":
                self._infer(kind)
            case "let" | "if" | "under" | "for" | "where":
                self._open(kind, piece)
            case "exists":
                self._exists(piece)
            case "has" | "verb":
                self._verb(kind, piece)
            case "reference":
                self._reference()
            case "formula":
                self._formula(piece[0].strip())
            case "sign":
                self._sign(piece[0].strip(), piece.string[piece.end() :])
            case _:
                end = self._word(piece)
        if piece[0] != ", " or self._last != "and":
            self._last = piece[0].strip() if kind in ("formula", "sign", "word") else kind
        return end

    def _infer(self, kind: str) -> None:
        """A "hence" after a hypothesis would make a claim of it."""
        is_after = self._state == "concluded" or self._is_tail
        self._need(kind == "then" or not self._owed)
        self._need((self._state != "verb" and self._last != "and") or is_after or not self._owed)
        if kind == "next" and self._state == "let" and not is_after:
            return
        self._need(kind != "then" or self._state != "concluded" or self._last == "and")
        self._adds |= kind == "hence"
        self._state, self._is_tail, self._run = "subject", False, []
        self._owed = self._span if kind != "next" else None

    def _open(self, kind: State, piece: re.Match[str]) -> None:
        state = self._state
        is_after = state == "concluded" or self._is_tail
        is_joined = self._last == "and" and self._has_comma
        is_of_one_step = piece.string.startswith(("after H ", "over H "), piece.start())
        self._need(not (is_of_one_step and state in ("let", "if") and not self._has_comma))
        self._need(not (kind == "if" == state and self._is_tail))  # Either may suffice.
        if kind == "for" and state in _SUPPOSING and not (is_joined and state in ("for", "under")):
            self._wording.is_exact &= not piece.string.startswith("a", piece.end())
            return
        if kind in ("let", "under") and state == "let":
            return
        self._need(not (self._owed and self._last == "and" and state not in ("let", "under")))
        self._need(kind != "let" or not self._owed or state in ("subject", "for", "under"))
        self._need(kind != "if" or state not in ("let", "if", "where") or self._last in ",;")
        if kind == "where" and state in _SUPPOSING and not is_after:
            return
        self._is_tail = (is_after and self._last != "and" and kind != "let") or kind == "where"
        if self._is_tail:
            # "For a constant c" says that one exists, and so does "with" an inequality.
            self._need(not re.match("an? ", piece.string[piece.end() :]) or kind != "for")
            is_with = piece[0] == "with "
            self._need(not is_with or re.search("[EHK] ", piece.string[piece.end() :]))
            kind = "where" if is_with else kind
            self._run = self._run[-1:] if kind == "if" else self._run
        else:
            if is_after and not self._adds:
                self._end([x for x in self._wording.closed if x.opener == kind != "let"])
            self._owed = None if kind == "let" else self._owed or self._span
        self._state, self._has_stated, self._has_comma = kind, False, False

    def _exists(self, piece: re.Match[str]) -> None:
        """Only of a constant, in a hypothesis. What holds for some value then holds of that one."""
        reading, span = self._reading, self._span
        self._need(self._state in ("let", "if"))
        self._need(not re.search("for (?:all|any|every|each) ", piece.string[: piece.start()]))
        named = next((x for at, x in reading.sentence.formulas.items() if at >= span.stop), None)
        names = names_in(named.subjects if named else ())
        entries = [each.entry for each in self._said]
        nodes = (x for each in entries if each.formula for x in each.formula.walk())
        varying = [x.args[1] for x in nodes if x.op == "index"]
        varying += [x for each in entries for x in each.arbitrary]
        self._need(names and names.isdisjoint(names_in(varying)))

    def _verb(self, kind: str, piece: re.Match[str]) -> None:
        rest = piece.string[piece.end() :]
        relation = _NEXT_RELATION.search(rest)
        is_main = self._state not in ("let", "if", "where") or (relation and relation[0] == "C")
        if not (is_main or _THEN_FOLLOWS.match(rest)):
            is_main = self._has_stated if kind == "has" else self._state == "if" and self._has_comma
        if is_main:
            self._need(self._last != "and" or not self._owed)
            self._state, self._owed, self._is_tail = "verb", self._owed or self._span, False
            self._needs_verb = False
        else:
            is_reported = self._state == "if" or "that " in piece.string[: piece.start()]
            self._need(kind == "verb" or is_reported or piece[0].startswith("the "))
            self._need(re.match(r"satisf|obey|(?:we|one) ha|(?:it|the \w+) hold", piece[0]))

    def _reference(self) -> None:
        self._noun()
        sentence = self._reading.sentence
        for at in self._span:
            word = sentence.words[at]
            label = sentence.references.get(at) or (f"({word})" if word[1:].isdigit() else "")
            if label:
                self._suppose("L", label)

    def _noun(self) -> None:
        """Outside a hypothesis it is part of a subject, which needs a verb."""
        self._need(self._state != "verb")
        if self._state == "concluded":
            self._need(self._last == "and")
            self._state = "subject"
        if self._state == "subject":
            self._owed = self._owed or self._span

    def _word(self, piece: re.Match[str]) -> int | None:
        text, at, state = piece.string, piece.start(), self._state
        if self._last == "C" and (held := _HELD.match(text, at)):
            return held.end()
        if piece[0] == "that " and state == "verb":
            return None
        if self._concludes_a_phrase(text[at:]):
            return None
        is_clause = state in ("let", "if", "where")
        is_verb = re.match("is |are |ha(?:s|ve) |holds? |be ", piece[0])
        self._need(not is_verb or is_clause or self._last == "that")
        self._need(piece[0] != "so " or _CHOSEN.search(text, 0, at))
        found = lexicon.NAMING.match(text, at)
        if not found and state in _SUPPOSING:
            found = lexicon.SUPPOSING.match(text, at)
        # After a conclusion, "with the optimal constant" would be a further claim.
        may_restrict = state != "where" or not self._is_tail or _CALLED.search(text, 0, at)
        if not found and state in (*_SUPPOSING, "subject") and may_restrict:
            self._needs_verb |= state == "subject"
            found = lexicon.RESTRICTING.match(text, at) or lexicon.EXACT_PHRASE.match(text, at)
            self._wording.is_exact = False
        self._need(found)
        assert found
        self._span = self._sentence.span(found)
        self._noun()
        self._phrases()
        return found.end()

    def _concludes_a_phrase(self, rest: str) -> bool:
        """As in "then h is convex". Any further word could make it say more than is read."""
        at = self._span.stop
        own = [x.entry for x in self._said if x.at == at and x.entry in self._wording.conclusions]
        is_plain = own and self._reading.sentence.words[at] in _PLAIN_PHRASES
        if not (is_plain and self._last == "N" and rest in ("is P ", "are P ")):
            return False
        self._state = "verb"
        return True

    def _phrases(self) -> None:
        for said in (x for x in self._said if x.at in self._span and not x.is_unknown):
            if said.entry in self._wording.conclusions:
                self._need(self._state == "verb" and said.entry.formula)
                self._conclude(said.entry)
            elif not said.is_kind:
                self._hypothesis(said)

    def _formula(self, letter: str) -> None:
        at, state = self._span.start, self._state
        formula = self._reading.sentence.formulas.get(at)
        if formula and (stray := stray_in(formula)):
            raise StrayError(self._reading.sentence, [at], stray)
        if letter == "P":
            if state != "verb":
                self._noun()
            self._phrases()
        elif letter == "C":
            self._conclusion([x for x in self._said if x.at == at])
        else:
            is_named = self._last not in ("", "then", "hence", "next", ",", "and")
            self._need(state in _SUPPOSING or letter == "N" or (letter != "H" and is_named))
            self._noun()
            self._declare(letter, formula.subjects if formula else [])
            if state in _SUPPOSING:
                self._count(at)
            is_new = self._is_tail and state == "where" and letter == "K"  # It may only exist.
            is_plain = bool(formula and formula.subjects) or letter in "HE"
            self._wording.is_exact &= is_plain and not is_new
            for said in (x for x in self._said if x.at == at and not x.is_kind):
                self._hypothesis(said)

    def _declare(self, letter: str, subjects: Sequence[Node]) -> None:
        """A name that is quantified or declared anew is rid of what was supposed of it."""
        wording, names = self._wording, {x.text for x in subjects if x.op == "name"}
        if self._is_tail:
            self._need(letter != "N" or self._state != "for" or len(names) == len(subjects))
            for entry in self._run if self._state == "for" and letter in "KN" else ():
                wording.reach[entry] = [x for x in wording.reach[entry] if x.subject not in names]
        elif letter == "K" or (letter == "N" and self._state == "for" and self._is_quantified):
            self._end([each for each in wording.closed if each.subject in names])
            wording.defined = {*wording.defined, *(names if self._state == "let" else ())}

    @property
    def _is_quantified(self) -> bool:
        return self._reading.moods.of[self._span.start] == "each" or self._last == "arbitrary"

    def _count(self, at: int) -> None:
        sentence = self._reading.sentence
        if any(at in each for each in sentence.spans(_COUNTED)):
            self._wording.counts |= {x.text for x in sentence.subjects_in([at]) if x.op == "name"}

    def _conclusion(self, own: Sequence[Said]) -> None:
        """An "and" before it must follow a conclusion, or else that one was taken for less."""
        state, last = self._state, self._last
        self._need(not self._needs_verb)
        if last == "and":
            self._need(not self._owed and (state == "concluded" or self._is_tail))
        elif state == "subject":
            self._need(last in ("", "then", "hence", "next", ";") or not self._has_stated)
        elif state in _SUPPOSING:
            is_displayed = self._reading.sentence.words[self._span.start] == "D"
            ends = (
                (*",:HEKNP", "reference", "that", "iterations", "steps")
                if is_displayed
                else (*",:HN",)
            )
            self._need(not self._is_tail and last in ends)
        elif state == "concluded":  # The one before may be its hypothesis.
            self._wording.is_exact &= last == "C"
        for said in own:
            if said.entry in self._wording.conclusions:
                self._conclude(said.entry)
        self._state, self._is_tail = "where", True
        for said in (x for x in own if not (x.is_kind or x.entry in self._wording.conclusions)):
            self._hypothesis(said)
        self._state, self._is_tail = "concluded", False

    def _conclude(self, entry: Entry) -> None:
        wording = self._wording
        wording.reach[entry], wording.closed = [*wording.open], [*wording.open]
        self._run = [*([] if self._is_tail or self._has_comma else self._run), entry]
        self._state, self._owed, self._has_comma, self._has_stated = "concluded", None, False, False

    def _hypothesis(self, said: Said) -> None:
        entry, subject = said.entry, stem_of(said)
        if self._state == "where" and entry.role != "definition" and not said.is_unknown:
            names = names_in(filter(None, [entry.formula]))
            is_named = entry.formula and entry.formula.text in _NAMES_A_VALUE
            is_bound = said.mood == "each" or not said.row or self._is_a_bound(said)
            claims = subject in self._wording.defined or (not subject and names)
            self._need(is_named or said.mood == "each" or (is_bound and not claims))
            self._wording.is_exact = False
        self._has_stated |= said.mood != "each"
        self._suppose(subject, said)

    def _is_a_bound(self, said: Said) -> bool:
        return self._reading.sentence.formulas[said.at].letter == "S"

    def _suppose(self, subject: str, said: Said | str) -> None:
        wording, new = self._wording, Supposition(self._state, subject, said)
        wording.suppositions.append(new)
        if self._is_tail:
            for entry in self._run or wording.reach:
                wording.reach[entry].append(new)
            is_lasting = self._state == "where"
            for each in [wording.open, *wording.reach.values()] if is_lasting else ():
                each.append(new)
            return
        if not self._adds:  # As in "Let a >= 0. Then ... Let a <= 0. Then ...".
            stands = new.opener in ("let", "under")
            rivals = (x for x in wording.closed if (x.opener in ("let", "under")) == stands)
            self._end([each for each in rivals if each.subject == subject])
        wording.open.append(new)

    def _end(self, ended: Sequence[Supposition]) -> None:
        self._wording.open = [each for each in self._wording.open if each not in ended]

    def _sign(self, sign: str, rest: str) -> None:
        state = self._state
        if sign == ";":
            self._need(not self._owed)
            if state != "let":
                self._state, self._is_tail, self._run = "subject", False, []
        elif sign == "and":
            self._has_comma = self._last == ","
            self._need(state != "verb")
            self._need(
                state != "subject" or not self._owed or (self._last, rest[:2]) == ("N", "N ")
            )
            if self._is_tail and self._has_comma and state != "where":
                self._state, self._is_tail = "concluded", False
            self._has_stated = False
        else:
            self._has_comma = True
            self._has_stated |= state == "subject" and self._last not in ("then", "hence", "next")


def strays(sentence: Sentence) -> Iterator[int]:
    """The places of the words, in any sentence, that may say more than its formulas do."""
    lists = lexicon.NAMING, lexicon.SUPPOSING, lexicon.NARRATING
    known = {x for each in lists for span in sentence.spans(each) for x in span}
    for piece in lexicon.PIECE.finditer(sentence.text):
        if piece.lastgroup == "word":
            yield from (at for at in sentence.span(piece) if at not in known)
