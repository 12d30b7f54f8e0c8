"""Reads running text or a proof sentence by sentence, and puts what it states in force."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from certiform.verify.review.context import roles
from certiform.verify.review.context.cases import Cases
from certiform.verify.review.context.cues import IDLE
from certiform.verify.review.context.cutting import Cutter
from certiform.verify.review.context.formulas import is_recurrence, names_in
from certiform.verify.review.context.induction import hypothesis_in, unstated_in
from certiform.verify.review.context.moods import CONDITIONAL, SUPPOSING, Mood
from certiform.verify.review.context.properties import defines_property, read_property
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.rows import Numbering, in_prose
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life, Scope, names_of, plain_names
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.supposing import carried, suppose_labels
from certiform.verify.review.context.withdrawing import withdraw
from certiform.verify.review.entries import Entry, Passage

_LOOKS_BACK = words(
    r"^(?:here |where |(?:in |for )?\( \w+ \) |this (?:\w+ )?(?:holds|follows|is because) )",
    r"^(?:\w+ ){0,3}(?:first|second|third|fourth|last|final|latter|penultimate|above) (?:\w+ )?"
    r"(?:(?:in)?equalit\w+|steps?|lines?|bound|estimate|identity) ",
)
"""A sentence that explains the display before it."""
_THROUGHOUT = words(
    "throughout (?!th[ei]s? (?:sub)?section)|from now on |henceforth |always ",
    "in (?:what follows|the sequel) |(?:in|rest of|remainder of) th[ei]s? (?:paper|work|thesis) ",
)
_IN_PASSING = words(
    r"to (?:see|illustrate) |(?:an|simple|following) example |most common |special case ",
    r"for (?:a|the) moment |temporarily |warm ?up |^(?:for|in) (?:\w+ )?(?:L|\d+) (?:, )?we ",
    r"^in (?:many|some|most) |(?:L|\d+) \w+ the case where |(?:stronger|weaker) assumption ",
    r"consider the case |suppos\w+ .*, then ",
)
"""What such a sentence supposes, or the rest of its paragraph, ends with that paragraph."""
_ARITHMETIC = ("relation", "name", "number", "add", "minus", "mul", "frac", "over", "root")
_SETS_UP: tuple[Mood, ...] = ("suppose", "let", "define")


@dataclass
class _Sorted:
    givens: list[Said] = field(default_factory=list)
    conditions: list[Said] = field(default_factory=list)
    claims: list[Said] = field(default_factory=list)

    def add(self, said: Said, role: roles.Role) -> None:
        """A link is always kept. Of the prose only what can be read is, or a condition."""
        entry = said.entry
        entry.is_asserted = role != "wanted"
        if role == "condition":
            entry.role = "assumption"
            self.conditions.append(said)
        elif not entry.link and (role in ("nothing", "wanted") or not entry.formula):
            return
        elif role in ("definition", "assumption"):
            entry.role = role
            entry.is_conclusion = (
                role == "assumption" and said.mood == "recall" and not said.is_kind
            )
            self.givens.append(said)
        else:
            entry.role = "claim" if entry.link else "remark"
            self.claims.append(said)


class Argument:
    """One proof, one aside, or the running text."""

    def __init__(self, record: Record, passage: Passage, is_proof: bool = False) -> None:
        self.record, self.passage, self._is_proof = record, passage, is_proof
        self.life = Life.UNIT
        """Of what it supposes."""
        self.longest = Life.UNIT
        """The life of its notation."""
        self.is_discussion = False
        """Whether it follows a statement, so that its plain formulas only comment on that."""
        self.fixed: set[str] = set()
        self._cases = Cases(is_proof)
        self._carried: Mood = "plain"
        self._is_setting_up = False
        """Whether this paragraph has supposed or defined something."""
        self._is_passing = False
        self._goals: Sequence[Entry] = passage.conclusions
        self._displayed: list[Entry] = []
        """The links that the next sentence may explain."""

    def read(self, sentence: Sentence) -> None:
        record = self.record
        if sentence.opens == "paragraph" and not self._is_proof:
            record.scope = record.scope.ending(Life.PARAGRAPH)
            self._is_setting_up = self._is_passing = False
        if not self._is_proof and defines_property(sentence):
            read_property(record, self.passage, [sentence])
            return
        start = self._cases.opening(sentence) or (self._carried if sentence.depth else "plain")
        start = "infer" if sentence.words[0] == "D" and self._displayed else start
        reading = Reading(sentence, self.passage, record.known, start)
        self._is_passing |= self.life != Life.UNIT and sentence.has(_IN_PASSING)
        life = Life.PARAGRAPH if self._is_passing else self.life
        life = self.longest if sentence.has(_THROUGHOUT) else life
        if not self._is_proof:
            self._carried = self._carried if sentence.depth else carried(reading)
            withdraw(record, reading, life)
            suppose_labels(record, reading, life)
        sets_up = self._sets_up(reading)
        found = self._sorted(reading, sets_up)
        explained = self._displayed if sentence.has(_LOOKS_BACK) else []
        if not (self._is_proof or found.claims):
            _lift_parameters(reading, found, record.counters)
        for each in found.givens:
            self._give(reading, each, found, self._life_of(reading, each, life, sets_up))
            self._explain(explained, each.entry)
        if not (self._is_proof or found.claims):
            self._range(reading, life)
        conditions = self._cases.conditions(reading, found.conditions, found.claims)
        usable = (x for x in found.conditions if x.entry.formula and not x.is_doubted)
        general = [x for x in usable if x.entry.arbitrary and (self._is_proof or found.claims)]
        for each in general:  # It cannot be a condition itself, so it holds if its stand-in does.
            each.entry.conditions = [*each.entry.conditions, each.condition]
            record.give(each.entry, Life.UNIT if life == Life.UNIT else Life.PARAGRAPH)
        for each in found.claims:
            own = self._cases.lasting(conditions, each, reading)
            each.entry.conditions = [*each.entry.conditions, *own]
        self._claim(reading, found.claims, explained, life)
        for link in explained:
            link.cites = [*link.cites, *sentence.references.values()]
        self._displayed = [each.entry for each in found.claims if each.entry.link] or explained
        shown = (each for each in found.conditions if each.entry.link or each in general)
        record.note(reading, [*found.givens, *found.claims, *shown])
        for each in found.claims:
            self._read_asides(each)

    def _sets_up(self, reading: Reading) -> bool:
        """A sentence does if its paragraph supposes or defines, or if it brings in a name."""
        is_told = not {*_SETS_UP}.isdisjoint(reading.moods.of)
        self._is_setting_up |= is_told and not (
            self.is_discussion and "consider" in reading.sentence.words
        )
        is_new = {*map(roles.stem_of, reading.said)} - {""} - self.record.seen
        if reading.sentence.depth:  # A list that supposes nothing is one of results or remarks.
            return is_told
        return self._is_setting_up or (bool(is_new) and not self.is_discussion)

    def _sorted(self, reading: Reading, sets_up: bool) -> _Sorted:
        """A chain that starts with a definition goes on as claims, unless it is a supposition."""
        found = _Sorted()
        for first, *later in reading.chains:
            if self._is_proof:
                role = roles.in_proof(self.record, reading, first, self.fixed)
            else:
                role = roles.in_text(self.record, reading, first, sets_up)
            found.add(first, role)
            is_supposed = not (self._is_proof or first.entry.link) and first.mood != "infer"
            for each in later:
                found.add(
                    each, role if role != "definition" else "assumption" if is_supposed else "claim"
                )
        if self._is_proof and (hypothesis := hypothesis_in(reading, self._goals)):
            found.conditions = [hypothesis, *(x for x in found.conditions if not x.is_unknown)]
        elif self._is_proof and not self._cases.is_supposing:
            found.conditions += unstated_in(reading, self._goals, self.record.counters)
        for each in found.claims:
            if reading.is_of_some_step(each, self.record.counters):
                each.entry.conditions = [*each.entry.conditions, each.obscured]
        self._goals = [x.entry for x in found.claims if not x.entry.is_asserted] or self._goals
        return found

    def _life_of(self, reading: Reading, said: Said, life: Life, sets_up: bool) -> Life:
        """Notation lasts longest, and what is said in passing ends with its paragraph."""
        entry = said.entry
        is_notation = said.mood == "define" or said.is_defining or is_recurrence(entry.formula)
        if life == Life.UNIT or said.is_kind or (entry.role == "definition" and is_notation):
            return self.longest
        if _is_an_aside(reading, said, self.record.seen):
            return Life.PARAGRAPH
        is_passing = (
            said.mood not in ("suppose", "let", "choose") or "consider" in reading.sentence.words
        )
        if is_passing and not sets_up and (self.is_discussion or not _is_sign(entry)):
            return life if entry.link and not self.is_discussion else Life.PARAGRAPH
        is_special = said.mood in ("let", "suppose") and roles.stem_of(said) in self.record.seen
        is_shown = (
            entry.role == "definition" and entry.link and said.mood != "choose" and not is_special
        )
        return self.longest if is_shown and life != Life.PARAGRAPH else life

    def _give(self, reading: Reading, said: Said, found: _Sorted, life: Life) -> None:
        record, entry = self.record, said.entry
        if not said.is_kind:
            ifs = [x for x in found.conditions if x.mood in CONDITIONAL or not x.is_doubted]
            ifs = [
                x
                for x in ifs
                if x.mood != "for" or not x.row or names_of(x.entry) & names_of(entry)
            ]
            if entry.role == "definition":  # Notation does not depend on the case that needs it.
                ifs = [each for each in ifs if not (self._is_proof or each.is_unknown)]
            chance = [*reading.chance, *reading.partly] if entry.role == "assumption" else []
            entry.conditions = [*entry.conditions, *(x.condition for x in ifs), *chance]
            self.fixed |= names_of(entry)
        is_partial = reading.is_of_some_step(said, record.counters)
        if is_partial and entry.link:
            entry.conditions = [*entry.conditions, said.obscured]
        elif is_partial:
            entry.formula = said.obscured
        elif entry.link and not (entry.role == "definition" and said.head):
            record.generalise(entry)
        if life != Life.UNIT and said.mood == "let" and "fix" in reading.sentence.words:
            record.tied |= {roles.stem_of(said)} - record.counters - {""}
        if entry.formula or said.mood == "suppose":
            record.give(entry, life, [each.entry for each in found.givens])

    def _range(self, reading: Reading, life: Life) -> None:
        """A sentence such as "In round t = 1, ..., T the player ..." sets the range of t."""
        opening = [x for x in reading.moods.quantifiers[:1] if x.start == 0]
        for each in reading.bounds if opening and reading.sentence.words[0] != "for" else ():
            if each.at in opening[0] and (counter := self.record.counter_of(each.entry.formula)):
                self.record.scope = self.record.scope.ranging(counter, [each.condition], life)

    def _claim(
        self, reading: Reading, claims: Sequence[Said], explained: Sequence[Entry], life: Life
    ) -> None:
        """Each is in force for the later ones, and a reason for the displays before it, too."""
        record, wanted = self.record, dict[int, Scope]()
        shorter = Life.PARAGRAPH if record.scope.has(Life.PARAGRAPH) else Life.STRETCH
        shorter = life if life == Life.UNIT else shorter
        # A remark on what the same sentence supposes lasts as long as that.
        is_set_up = shorter == Life.STRETCH and not {"suppose", "let"}.isdisjoint(reading.moods.of)
        displayed, before = [each.entry for each in claims if each.entry.link], [*explained]
        for each in claims:
            entry = each.entry
            is_reason = not entry.link and (
                each.mood in (*SUPPOSING, "reason", "recall") or explained
            )
            if is_reason and self._is_generic(entry, [*displayed, *explained]):
                self._explain(before or displayed, entry)
                continue
            self._explain(before if is_reason else [], entry)
            record.state(entry, life if is_set_up and not entry.link else shorter)
            before += [entry] if entry.link else []
            if not entry.is_asserted:  # The later links of its own display may rest on it.
                record.scopes[entry] = wanted.get(id(entry.display), record.scope)
                wanted[id(entry.display)] = record.scopes[entry].adding([entry], shorter, False)
            self.fixed |= names_of(entry)

    def _read_asides(self, said: Said) -> None:
        """What the words beside a row state is a reason for that row."""
        for aside in said.row.asides if said.row else ():
            for sentence in Cutter(Numbering()).sentences([*in_prose(aside)]):
                reading = Reading(sentence, self.passage, self.record.known, "reason")
                if {*reading.moods.of} != {"reason"} or reading.moods.doubted:
                    continue
                reasons = [x for x in reading.said if x.entry.formula and not x.is_kind]
                for each in reasons:
                    each.entry.conditions = said.entry.conditions
                    if not self._is_generic(each.entry, [said.entry]):
                        self.record.limit(each.entry)
                    self._explain([said.entry], each.entry)
                self.record.note(reading, reasons)

    def _explain(self, links: Sequence[Entry], reason: Entry) -> None:
        for each in links if reason.formula else ():
            self.record.reasons.setdefault(each, []).append(reason)

    def _is_generic(self, entry: Entry, displayed: Sequence[Entry]) -> bool:
        """As 1 - u <= exp(-u) is, if no line near it has a u. Then it is stated for all u."""
        nodes = [*entry.formula.walk()] if entry.formula else []
        names = [each for each in nodes if each.op == "name" and each.text != "e"]
        texts = [each.text for each in names]
        is_identity = texts and all(texts.count(each) > 1 for each in texts)
        is_plain = {*texts} <= plain_names(entry) | names_in(entry.arbitrary)
        if not (is_identity and is_plain) or any(each.text == "grad" for each in nodes):
            return False
        if not self.record.taken().union(*map(plain_names, displayed)).isdisjoint(texts):
            return False
        entry.arbitrary = [*{each.text: each for each in names}.values()]
        return True


def _lift_parameters(reading: Reading, found: _Sorted, counters: set[str]) -> None:
    """In "for s > 0, the method is ...", that s > 0 is a fact, and no condition of the rule."""
    if not any(is_recurrence(each.entry.formula) for each in found.givens):
        return
    for said in [*reading.bounds, *(each for each in found.conditions if each.mood == "for")]:
        names = names_of(said.entry)
        if (
            said.row
            and names
            and counters.isdisjoint(names)
            and not (said.is_doubted or said.entry.link)
        ):
            for entry in (each.entry for each in found.givens):
                entry.conditions = [each for each in entry.conditions if each is not said.condition]
                entry.arbitrary = [each for each in entry.arbitrary if each.text not in names]
            found.conditions = [each for each in found.conditions if each is not said]
            said.mood = "let"
            found.add(said, "assumption")


def _is_an_aside(reading: Reading, said: Said, seen: set[str]) -> bool:
    """Whether it only remarks on a parameter, as "the best step size is η = 1/L" does.

    Without a word such as "assume", a fact lasts only if no unexplained word leads up to it.
    """
    entry, sentence = said.entry, reading.sentence
    earlier = [x for x in reading.said if x.at < said.at and x.row]
    is_old = names_of(entry) <= seen.union(*(names_of(each.entry) for each in earlier))
    is_arithmetic = entry.formula and all(x.op in _ARITHMETIC for x in entry.formula.walk())
    if entry.link or not (is_old and is_arithmetic) or _is_sign(entry):
        return False
    if said.mood in ("suppose", "let", "define", "choose"):
        is_declared = any(roles.stem_of(x) == roles.stem_of(said) for x in earlier)
        return is_declared and bool(said.head) and said.mood == "let"
    known = reading.understood.union(*sentence.spans(IDLE), *sentence.spans(_THROUGHOUT))
    return not known.issuperset(range(said.at))


def _is_sign(entry: Entry) -> bool:
    """As "L > 0" is."""
    parts = [*entry.formula.walk()] if entry.formula else []
    is_plain = all(x.op in ("name", "index", "and", "relation") or x.text == "0" for x in parts)
    return is_plain and any(x.text == "0" for x in parts) and all(x.text != "=" for x in parts)
