"""Whether running text or a proof defines, supposes or claims each thing that it states.

When in doubt a display is a claim, since a slip in what is given would be missed.
"""

from collections.abc import Collection, Iterator
from typing import Literal

from certiform.verify.language.syntax import ORDERS, Node
from certiform.verify.review.context.formulas import (
    has_mean,
    head_of,
    is_recurrence,
    names_in,
    optimum_of,
    subject_of,
)
from certiform.verify.review.context.moods import CONDITIONAL, SUPPOSING
from certiform.verify.review.context.record import Record
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import plain_names
from certiform.verify.review.context.sentences import words

Role = Literal["definition", "assumption", "condition", "claim", "wanted", "nothing"]
"""A condition holds in its sentence or its case alone. What is wanted is no premise."""

_APPLIES = words(r"appl\w+ |invok\w+ |L ")
_PLUGS = words(r"plug\w* |substitut\w+ |insert\w* ")
_RULE = words("updates? |iteration |algorithm |method |scheme |recursion |iterates |descent ")
_DERIVES = words(r"unroll\w* |rewrit\w+ |equivalent\w* |satisf\w+ |iterating |solving ")
"""With one of these, a second update rule is derived from the first."""
_ANNOUNCES = words("(?:result|theorem|lemma) (?:L )?(?:is|states|says) that ")
_MODEL = words("noise |variance |oracle |assumption |unbiased |lipschitz |smooth |bounded ")
_INTRODUCES = words(
    r"(?:satisf\w+|that|ie|is|meaning|namely|let|suppose|assume|if|when\w*|provided|have|and|with|as|D)"
    r" (?:: |, )?(?:for (?:all|any|every|each) (?:\w+ ){0,4}?[FS] (?:(?:, |and )[FS] )*(?:, )?)?$"
)
"""The words up to a display that states a hypothesis."""
_SPELLS_OUT = words(r"(?:assume|suppose|taken to) [^RD]*(?:implying|which means|so) that $")
_IS_PROBLEM = (r"\min", r"\max", "minimize", "minimise")
MAX_SUPPOSED = 3
"""Links of a display that a proof supposes. A longer one is a derivation."""


def in_text(record: Record, reading: Reading, said: Said, sets_up: bool) -> Role:
    """Unless the sentence `sets_up` something, its plain words only discuss."""
    entry, mood = said.entry, said.mood
    is_input = mood == "for" and reading.sentence.words[0] == "given" and said.row
    if is_input and not (entry.link or said.is_doubted or "infer" in reading.moods.of):
        return "assumption"  # As in "Given a step size s > 0, the method is ...".
    if role := _anywhere(record, reading, said):
        return role
    if said.is_unknown:
        return "assumption" if mood == "suppose" else "nothing"
    if entry.link:
        return _display_in_text(record, reading, said, sets_up)
    moods = reading.moods.of
    is_applied = "reason" in moods[: said.at] and reading.sentence.has(_APPLIES)
    if mood in ("choose", "with") and ("infer" in moods[said.at :] or is_applied):
        return _substitution(record, reading, said)
    if mood in ("infer", "reason"):
        return "claim"
    is_passing = mood in ("plain", "with", "where", "recall")
    if is_passing and not (said.row or sets_up):
        return "nothing"
    if mood == "plain" and _is_a_result(record, reading, said):
        return "claim"
    is_rule = mood != "suppose" or is_recurrence(entry.formula)
    is_new = not (is_passing and record.definition_of(entry.formula))
    return "definition" if said.head and said.row and is_rule and is_new else "assumption"


def _is_a_result(record: Record, reading: Reading, said: Said) -> bool:
    """An inequality between steps of an update rule is none of its hypotheses."""
    formula = said.entry.formula
    if not formula or formula.text not in ORDERS or has_mean(formula):
        return False
    is_old = names_in([formula]) <= record.seen
    rules = filter(None, map(record.definition_of, _next_steps(formula)))
    return reading.sentence.has(_ANNOUNCES) or (is_old and any(rules))


def _next_steps(tree: Node) -> Iterator[Node]:
    """For each member such as x_{k+1}, a formula that would define it."""
    shifted = (x for x in tree.walk() if x.op == "index" and x.args[1].op == "add")
    return (Node("relation", each.at, (each, each), ":=") for each in shifted)


def _display_in_text(record: Record, reading: Reading, said: Said, sets_up: bool) -> Role:
    entry, mood, sentence = said.entry, said.mood, reading.sentence
    before = _before(reading, said)
    is_derived = said.arrow or (entry.link and entry.link.continues)
    if is_derived or before.endswith(("of the form ", "of the form : ")):
        return "claim"
    if mood in ("infer", "reason"):
        if said.head and said.head.stem not in record.seen and before.endswith(("is ", "by ")):
            return "definition"
        return "assumption" if _SPELLS_OUT.search(before) else "claim"
    entry.formula = _without_optimum(entry.formula)
    if said.head:
        is_rule = is_recurrence(entry.formula) and sentence.has(_RULE)
        if any(x.at < said.at and x.is_defining and x.head == said.head for x in reading.said):
            return "claim"
        is_new = not record.definition_of(entry.formula)
        is_rule = is_rule and (is_new or not sentence.has(_DERIVES))
        if is_rule or is_new or mood in ("let", "define", "choose"):
            return "definition"
        return "assumption" if mood == "suppose" else "claim"
    if entry.at.text == "=" and (mood == "define" or _is_notation(said, before)):
        return "definition"
    is_problem = any(x.text in _IS_PROBLEM for x in sentence.formulas[said.at].tokens[:4])
    if mood in ("suppose", "recall") or (is_problem and "problem" in sentence.words):
        return "assumption"
    is_constant = any(at < said.at for at in reading.existing)
    has_words = {*sentence.words} != {"D"}
    unseen = has_words and names_in(_functions_in(entry.formula)) - record.seen
    is_required = _INTRODUCES.search(before) and (mood == "let" or unseen or sentence.has(_MODEL))
    is_implicit = sentence.has(_RULE) and _has_next_step(record, entry.formula)
    is_given = is_constant or is_required or is_implicit
    return "assumption" if (sets_up or mood == "let") and is_given else "claim"


def _functions_in(formula: Node | None) -> list[Node]:
    nodes = formula.walk() if formula else ()
    return [x.args[0] for x in nodes if x.op == "mul" and x.args[1].op in ("bracket", "list")]


def _has_next_step(record: Record, formula: Node | None) -> bool:
    """Whether it is an implicit update rule, of a sequence that has no other."""
    if not formula or not (formula.text == "=" or formula.op == "inside"):
        return False
    return any(not record.definition_of(each) for each in _next_steps(formula.args[0]))


def _is_notation(said: Said, before: str) -> bool:
    """As "the proximal operator is prox(v) = ..." is, whose left side is no plain name."""
    formula = said.entry.formula
    if formula is None:
        return said.mood == "let" or bool(_RULE.search(before) and before.endswith(("is ", "as ")))
    left = formula.args[0] if formula.args else formula
    is_operator = left.op == "call" and left.text in ("prox", "proj")
    return is_operator or (left.op == "mul" and left.args[0].typed.startswith(r"\prox"))


def in_proof(record: Record, reading: Reading, said: Said, fixed: Collection[str]) -> Role:
    """The `fixed` names are those of the statement, and those that the proof has had so far."""
    entry, mood, head = said.entry, said.mood, said.head
    if role := _anywhere(record, reading, said):
        return role
    if mood == "suppose":
        return "condition" if not entry.link or _is_introduced(reading, said) else "claim"
    if said.is_unknown or not (entry.formula or entry.link or entry.at.text != "="):
        return "nothing"
    is_tied = stem_of(said) in record.tied
    if entry.link:
        if not head or entry.link.continues or said.arrow or record.definition_of(entry.formula):
            return "claim"
        is_told = mood in ("let", "define", "choose", "where", "with") and not is_tied
        is_fresh = head.stem not in fixed or "define" in reading.sentence.words or mood == "where"
        return "definition" if is_told and is_fresh else "claim"
    if mood in ("choose", "with") and not head and reading.sentence.has(_PLUGS):
        return "claim"
    if mood in ("choose", "with"):
        moods = reading.moods.of
        has_result = (
            "infer" in moods[said.at :] if mood == "choose" else "reason" in moods[: said.at]
        )
        if is_tied or has_result or not head or reading.sentence.has(_APPLIES):
            role = _substitution(record, reading, said)
            is_free = head and not is_tied and head.stem not in fixed
            return "definition" if role == "condition" and is_free else role
    if head and mood in SUPPOSING:
        is_old = record.definition_of(entry.formula) and (
            mood == "where" or is_recurrence(entry.formula)
        )
        return "claim" if is_old else "condition" if is_tied and not head.script else "definition"
    if mood != "let":
        return "claim"
    is_new_name = stem_of(said) and not is_tied and stem_of(said) not in fixed
    return "assumption" if is_new_name or record.counter_of(entry.formula) else "condition"


def _anywhere(record: Record, reading: Reading, said: Said) -> Role | None:
    entry, mood = said.entry, said.mood
    if said.is_kind:
        return "assumption"
    if said.is_defining and not (entry.link and entry.link.continues):
        entry.formula = _without_optimum(entry.formula)
        return "definition"
    if entry.link and mood in CONDITIONAL:
        return "condition" if _is_introduced(reading, said) else "claim"
    if mood in (*CONDITIONAL, "each") or (said.is_antecedent and not entry.link):
        return "nothing" if said.is_unknown and mood != "when" else "condition"
    if said.is_doubted and mood in ("suppose", "let") and not entry.link:
        return "condition"  # What is inferred from it is not known to hold.
    if mood == "want" or said.is_doubted:
        return "wanted" if entry.link else "nothing"
    is_step = said.row and not entry.link and _is_about_counter(record, said)
    if is_step and mood not in ("suppose", "let", "define", "where"):
        return "nothing"  # As in "summing over k = 0, ..., K", or in "the base case k = 0".
    return None


def _is_about_counter(record: Record, said: Said) -> bool:
    formula = said.entry.formula
    is_equation = said.head and not said.head.script and said.head.stem in record.counters
    is_range = formula and formula.op == "and" and record.counter_of(formula)
    return bool(is_equation or is_range or (said.mood == "reason" and record.counter_of(formula)))


def _before(reading: Reading, said: Said) -> str:
    return "".join(f"{each} " for each in reading.sentence.words[: said.at])


def _is_introduced(reading: Reading, said: Said) -> bool:
    is_short = len(reading.sentence.formulas[said.at].rows) <= MAX_SUPPOSED
    return is_short and bool(_INTRODUCES.search(_before(reading, said)))


def _substitution(record: Record, reading: Reading, said: Said) -> Role:
    """A value for a lemma's variable is no fact. One for a parameter is a condition."""
    stem = stem_of(said)
    results = (x.entry for x in reading.said if x.at > said.at and x.mood not in SUPPOSING)
    is_shown = not reading.sentence.has(_APPLIES) and any(stem in plain_names(x) for x in results)
    return "condition" if said.row and (stem in record.tied or is_shown) else "nothing"


def stem_of(said: Said) -> str:
    """The name that it is about, if it has one."""
    part = said.entry.formula
    while part and part.op == "and":
        part = part.args[0]
    subject = part and (part.args[0] if part.op == "property" and part.args else subject_of(part))
    return head.stem if subject and (head := head_of(subject)) else ""


def _without_optimum(formula: Node | None) -> Node | None:
    """The problem "min f(x) = ..." defines f."""
    if formula and formula.op == "relation" and (optimum := optimum_of(formula.args[0])):
        head, right = head_of(optimum[0]), formula.args[1]
        if head and head.parameters and names_in(head.parameters) <= names_in([right]):
            return formula.with_args(optimum[0], right)
    return formula
