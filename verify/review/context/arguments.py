"""Gives each sentence of running text or of a proof its roles: what it supposes and claims."""

from collections.abc import Sequence
from dataclasses import replace

from certiform.verify.language.syntax import Node
from certiform.verify.review.context.cases import Cases
from certiform.verify.review.context.formulas import (
    DEFINING,
    defined_by,
    head_of,
    is_recurrence,
    names_in,
    subject_of,
)
from certiform.verify.review.context.moods import SUPPOSING, Mood
from certiform.verify.review.context.properties import defines_property, read_property
from certiform.verify.review.context.record import GIVEN, Record, plain_names
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import Life, Scope, names_of
from certiform.verify.review.context.sentences import Sentence, words
from certiform.verify.review.context.supposing import carried, suppose_labels
from certiform.verify.review.entries import Entry, Passage

_LOOKS_BACK = words(
    r"^(?:here |where |(?:\( \w+ \) |L )|(?:\w+ ){0,3}(?:first|second|third|fourth|last|final|latter|"  # noqa: E501
    r"penultimate|above) (?:\w+ )?(?:(?:in)?equalit\w+|steps?|lines?|bound|estimate|identity) |"
    r"this (?:\w+ )?(?:holds|follows|is because) |(?:in|for) \( \w+ \) )"
)
_APPLIES = words(r"appl\w+ |invok\w+ |L ")
_THROUGHOUT = words(
    r"throughout (?!this (?:sub)?section|the (?:sub)?section)|from now on |henceforth |always |"
    r"in (?:what follows|the sequel|this (?:paper|work|thesis))|(?:rest|remainder) of (?:the|this) (?:paper|work)"  # noqa: E501
)
_REQUIRED = words(
    r"(?:satisf\w+|such that|ie|that is|meaning|sense that|namely|:) (?:that |, |for all [FS] )*D "
)
_OF_THE_MODEL = words(
    r"noise |variance |oracle |assumption |unbiased |lipschitz |smooth |convex |bounded "
)
_RULE = words(
    r"updates? |iteration |algorithm |method |scheme |recursion |step |iterates |descent "
)


class Argument:
    """Reads the sentences of one proof, one aside, or the running text."""

    def __init__(self, record: Record, passage: Passage, is_proof: bool = False) -> None:
        self.record, self.passage, self._is_proof = record, passage, is_proof
        self.life = Life.UNIT
        """Of what it supposes."""
        self.is_discussion = False
        """Whether it comments on a statement, so that its formulas set nothing up."""
        self.cases = Cases()
        self.fixed: set[str] = set()
        """The names that the statement of a proof has, and that the proof has brought in."""
        self._carried: Mood = "plain"
        self._displayed: list[Entry] = []
        """The links of the latest display, if the sentence before has one."""

    def read(self, sentence: Sentence) -> None:
        record = self.record
        if not self._is_proof and sentence.opens == "paragraph":
            record.scope = record.scope.ending(Life.PARAGRAPH)
        if not self._is_proof and defines_property(sentence):
            read_property(record, self.passage, [sentence])
            return
        start = self.cases.opening(sentence, self._is_proof) or (
            self._carried if sentence.depth else "plain"
        )
        reading = self._reading = Reading(sentence, self.passage, record.known, start)
        self._carried = carried(reading) if not sentence.depth else self._carried
        if not self._is_proof:
            suppose_labels(record, reading, self._life_of_text())
        self._conditions: list[Said] = []
        self._givens: list[Said] = []
        self._asserted: list[Said] = []
        self._kept: list[Said] = []
        chains = [*reading.chains()]
        for chain, following in zip(chains, [*chains[1:], None], strict=True) if chains else ():
            is_antecedent = (
                following and following[0].at == chain[0].at and reading.arrow(following[0])
            )
            if is_antecedent and not chain[0].entry.link:
                chain[0].mood = "when"
            self._sort(chain)
        self._enter()

    def _sort(self, chain: Sequence[Said]) -> None:
        first = chain[0]
        entry, mood = first.entry, first.mood
        is_defining = bool(entry.formula and entry.formula.text in DEFINING)
        if first.is_kind:
            self._keep(self._givens, [first], "assumption")
        elif (mood in ("when", "each") and not is_defining) or self._is_case(first):
            self._keep(self._conditions, chain, "assumption")
        elif first.is_unknown:
            self._keep(
                self._givens,
                chain if mood == "suppose" and not first.is_doubted else [],
                "assumption",
            )
        elif (first.is_doubted or mood == "want") and not is_defining:
            for each in chain:
                each.entry.is_asserted = False
            self._keep(self._asserted, [each for each in chain if each.entry.link], "")
        elif mood in ("choose", "with") and not entry.link and self._is_substitution(first):
            self._substitute(chain)
        elif self._defines(first):
            self._keep(self._givens, chain[:1], "definition")
            is_supposed = not self._is_proof and not entry.link and mood in (*SUPPOSING, "plain")
            self._keep(
                *(
                    (self._givens, chain[1:], "assumption")
                    if is_supposed
                    else (self._asserted, chain[1:], "")
                )
            )
        elif self._is_supposed(first):
            self._keep(self._givens, chain, "assumption")
        else:
            self._keep(self._asserted, chain, "")

    def _keep(self, group: list[Said], said: Sequence[Said], role: str) -> None:
        for each in said:
            if each.entry.formula or each.entry.link or group is self._conditions:
                each.entry.role = role or ("claim" if each.entry.link else "remark")  # type: ignore[assignment]
                group.append(each)
                self._kept += [each] if each.entry.link or group is not self._conditions else []

    def _is_case(self, said: Said) -> bool:
        """Whether a proof supposes it of names that it already has."""
        if not self._is_proof or said.mood not in ("suppose", "let"):
            return False
        if said.mood == "suppose":
            return True
        formula = said.entry.formula
        if said.is_unknown or said.entry.link or not formula or self.record.counter_of(formula):
            return False
        part = formula.args[0] if formula.op == "and" else formula
        subject = part.args[0] if part.op == "property" else subject_of(part)
        head = subject and head_of(subject)
        if defined_by(formula):
            return bool(head and not head.script and head.stem in self.record.tied)
        return not head or head.stem in self.fixed | self.record.tied

    def _is_substitution(self, said: Said) -> bool:
        """Whether the sentence goes on to say what comes of it."""
        moods = self._reading.moods.of
        if self._is_proof:
            is_tied = defined_by(said.entry.formula) and self._stem(said) in self.record.tied
            if is_tied or _APPLIES.search(self._reading.sentence.text):
                return True
            return ("infer" in moods[said.at :] and said.mood == "choose") or not defined_by(
                said.entry.formula
            )
        return "infer" in moods[said.at :] or "reason" in moods[: said.at]

    def _substitute(self, chain: Sequence[Said]) -> None:
        """A value for a lemma's variable is no fact. One for a parameter is a condition."""
        stem = self._stem(chain[0])
        later = (
            x.entry for x in self._reading.said if x.at > chain[0].at and x.mood not in SUPPOSING
        )
        is_shown = any(stem in plain_names(each) for each in later)
        is_applied = _APPLIES.search(self._reading.sentence.text)
        if stem in self.record.tied or (is_shown and not is_applied) or not stem:
            is_free = (
                self._is_proof
                and stem not in self.fixed | self.record.tied
                and defined_by(chain[0].entry.formula)
            )
            self._keep(
                *(
                    (self._givens, chain[:1], "definition")
                    if is_free
                    else (self._conditions, chain[:1], "assumption")
                )
            )

    def _stem(self, said: Said) -> str:
        subject = said.entry.formula and subject_of(said.entry.formula)
        return head.stem if subject and (head := head_of(subject)) else ""

    def _defines(self, said: Said) -> bool:
        entry, mood = said.entry, said.mood
        if entry.link and (entry.link.continues or entry.link.arrow):
            return False
        if not self._is_proof and entry.link and mood != "infer":
            entry.formula = _without_optimum(entry.formula)
        sign = entry.at.text if entry.formula is None else entry.formula.text
        if sign in (*DEFINING, r"\coloneqq") or (
            entry.formula is None and sign == "=" and mood in ("define", "let")
        ):
            return True
        if not (head := defined_by(entry.formula)):
            return False
        is_new = not self.record.definition_of(entry.formula)
        if self._is_proof:
            is_fresh = is_new and (head.stem not in self.fixed or not entry.link)
            is_told = mood in ("define", "let", "choose") and (
                is_fresh or (not is_recurrence(entry.formula) and not entry.link)
            )
            return (
                is_told
                or (is_fresh and mood in ("where", "with") and head.stem not in self.record.tied)
                or (mood == "define" and is_new and "defin" in self._reading.sentence.text)
            )
        if mood in ("plain", "recall", "where"):
            is_rule = (
                entry.link
                and is_recurrence(entry.formula)
                and _RULE.search(self._reading.sentence.text)
            )
            return is_new or bool(is_rule)
        return mood in SUPPOSING and (
            mood != "suppose" or is_recurrence(entry.formula) or bool(head.parameters)
        )

    def _is_supposed(self, said: Said) -> bool:
        entry, mood, text = said.entry, said.mood, self._reading.sentence.text
        if self._is_proof:
            return not entry.link and mood in ("let", "choose", "define")
        if entry.link and (entry.link.arrow or entry.link.continues):
            return False
        if not entry.link:
            return mood in (*SUPPOSING, "plain", "recall")
        if mood in ("suppose", "let", "recall", "choose", "define"):
            return True
        is_problem = entry.display and _is_problem(
            entry.display.tokens[1:4] + entry.display.tokens[:1]
        )
        is_required = (
            _REQUIRED.search(text) and _OF_THE_MODEL.search(text) and not self.is_discussion
        )
        is_constant = any(span.start < said.at for span, _ in self._reading.existing)
        is_definition = (
            entry.formula is None
            and entry.at.text == "="
            and _RULE.search(text)
            and "because" not in text
        )
        return mood in ("plain", "where") and bool(
            is_problem or is_required or is_constant or is_definition
        )

    def _enter(self) -> None:
        """Givens and reasons are in force for all of the sentence, and the rest in their order."""
        record, reading = self.record, self._reading
        local = [each.condition for each in self._conditions]
        lasting = self.cases.conditions(reading, self._conditions, self._asserted, self._is_proof)
        if not self._is_proof and not self._asserted:
            self._range()
        looks_back = self._displayed if _LOOKS_BACK.match(reading.sentence.text) else []
        for each in self._givens:
            entry = each.entry
            if not each.is_kind:
                is_notation = entry.role == "definition" and self._is_proof
                entry.conditions = [
                    *entry.conditions,
                    *(x for x in local if not is_notation and x is not entry.formula),
                ]
                self._weaken(each)
            if entry.formula or each.mood == "suppose":
                record.give(entry, self._life_of(each), [x.entry for x in self._givens])
                self._explain(looks_back, entry)
            self.fixed |= set() if each.is_kind and not self._is_proof else names_of(entry)
        displayed = [each.entry for each in self._asserted if each.entry.link]
        for each in self._asserted:
            each.entry.conditions = [*each.entry.conditions, *dict.fromkeys([*lasting, *local])]
        self._claim(displayed, looks_back)
        for each in self._displayed if looks_back else ():
            each.cites = [*each.cites, *reading.sentence.references.values()]
        self._displayed = displayed or looks_back
        record.note(reading, self._kept)
        self._label()

    def _claim(self, displayed: Sequence[Entry], looks_back: Sequence[Entry]) -> None:
        record, wanted = self.record, dict[int, Scope]()
        life = Life.UNIT if self.life == Life.UNIT else Life.STRETCH
        life = Life.PARAGRAPH if life != Life.UNIT and record.scope.has(Life.PARAGRAPH) else life
        is_set_up = life == Life.STRETCH and not {"suppose", "let"}.isdisjoint(
            self._reading.moods.of
        )
        record.reasons |= {each: [] for each in displayed}
        before = [*looks_back]
        for each in self._asserted:
            entry = each.entry
            is_reason = not entry.link and (
                each.mood in ("reason", "where", "recall") or looks_back
            )
            if is_reason and self._is_generic(entry, [*displayed, *looks_back]):
                self._explain(before or displayed, entry)
                continue
            self._explain(before if is_reason else [], entry)
            record.state(entry, self._life_of_text() if is_set_up and not entry.link else life)
            before += [entry] if entry.link else []
            if not entry.is_asserted:  # The later links of its own display may rest on it.
                record.scopes[entry] = wanted.get(id(entry.display), record.scope)
                wanted[id(entry.display)] = record.scopes[entry].adding([entry], life, False)
            self.fixed |= names_of(entry)

    def _explain(self, links: Sequence[Entry], reason: Entry) -> None:
        for each in links:
            self.record.reasons[each].append(reason)

    def _is_generic(self, entry: Entry, displayed: Sequence[Entry]) -> bool:
        """As 1 - u <= exp(-u) is, if no line near it has a u. It is stated for all such values."""
        names = (
            [x for x in entry.formula.walk() if x.op == "name" and x.text != "e"]
            if entry.formula
            else []
        )
        texts = [each.text for each in names]
        used = self.record.tied.union(*map(plain_names, displayed))
        if (
            not names
            or used & {*texts}
            or {*texts} - plain_names(entry) - names_in(entry.arbitrary)
        ):
            return False
        if any(texts.count(x) < 2 for x in texts) or any(
            x.op in ("call", "mean") and x.text in ("grad", "[") for x in entry.formula.walk()
        ):  # type: ignore[union-attr]
            return False
        entry.arbitrary = [*{each.text: each for each in names}.values()]
        return True

    def _weaken(self, said: Said) -> None:
        """What is said of some step is not said of all. What is said at any point is."""
        entry = said.entry
        some = names_in(x for _, names in self._reading.existing for x in names)
        if some & self.record.counters & names_of(entry) and not entry.link:
            entry.formula = replace(said, is_doubted=True).condition
        elif entry.role == "assumption" and entry.link:
            self.record.generalise(entry)
        if (
            not self._is_proof
            and self.life != Life.UNIT
            and said.mood == "let"
            and "fix" in self._reading.sentence.words
        ):
            self.record.tied |= {self._stem(said)} - self.record.counters

    def _range(self) -> None:
        """A sentence such as "In round t = 1, ..., T the player ..." sets the range of t."""
        reading, record = self._reading, self.record
        if reading.moods.quantifiers and reading.moods.quantifiers[0].start == 0:
            for each in (x for x in reading.bounds if x.at in reading.moods.quantifiers[0]):
                if (counter := record.counter_of(each.entry.formula)) and reading.sentence.words[
                    0
                ] != "for":
                    record.scope = record.scope.ranging(
                        counter, [each.condition], self._life_of_text()
                    )

    def _life_of_text(self) -> Life:
        is_lasting = self.life != Life.UNIT and _THROUGHOUT.search(self._reading.sentence.text)
        return Life.DOCUMENT if is_lasting else self.life

    def _life_of(self, said: Said) -> Life:
        entry, life = said.entry, self._life_of_text()
        if life == Life.UNIT or said.is_kind:
            return life if life == Life.UNIT else Life.DOCUMENT
        is_notation = said.mood == "define" or bool(
            entry.formula and entry.formula.text in DEFINING
        )
        if entry.role == "definition" and (is_notation or is_recurrence(entry.formula)):
            return Life.DOCUMENT
        is_passing = (
            said.mood in ("plain", "with", "where", "recall")
            or "consider" in self._reading.sentence.words
        )
        is_cited = any(
            x in self.record.outline.named and self.record.outline.named[x].kind == "statement"
            for x in self._reading.sentence.references.values()
        )
        if life != Life.DOCUMENT and is_passing and (self.is_discussion or is_cited):
            return Life.PARAGRAPH
        return (
            Life.DOCUMENT
            if entry.role == "definition" and entry.link and said.mood != "choose"
            else life
        )

    def _label(self) -> None:
        """Each label of a display, or of an item, can be supposed later."""
        for each in self._kept:
            entry = each.entry
            for label in (
                *entry.labels,
                *(self._reading.sentence.labels if self._reading.sentence.depth else ()),
            ):
                if entry.role in GIVEN:
                    self.record.supposable[label].append(entry)
                elif entry.link and not self._is_proof:
                    self.record.supposable[label].append(
                        replace(entry, role="assumption", link=None, display=None, is_asserted=True)
                    )


def _is_problem(tokens: Sequence[object]) -> bool:
    return any(
        getattr(each, "text", "") in (r"\min", r"\max")
        or str(getattr(each, "text", "")).startswith("minimi")
        for each in tokens
    )


def _without_optimum(formula: Node | None) -> Node | None:
    """The problem "min f(x) = ..." defines f."""
    if formula and formula.op == "relation" and formula.args[0].op in ("binder", "extremum"):
        left, right = formula.args
        body = left.args[2 if left.op == "binder" else 1].bare if left.args[1:] else left
        head = head_of(body)
        if (
            left.text.startswith(("min", "max"))
            and head
            and head.parameters
            and names_in(head.parameters) <= names_in([right])
        ):
            return formula.with_args(body, right)
    return formula
