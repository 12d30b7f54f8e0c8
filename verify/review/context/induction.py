"""An induction hypothesis that is only referred to, as in "suppose the claim holds for k"."""

from collections.abc import Sequence

from certiform.verify.review.context.formulas import names_in, renamed, unknown
from certiform.verify.review.context.said import Reading, Said
from certiform.verify.review.context.scopes import names_of
from certiform.verify.review.context.sentences import words
from certiform.verify.review.entries import Entry

UNSTATED = "the induction hypothesis"
_HOLDS = words(
    r"(?:suppose|assume) (?:[a-z]\w* |, ){0,6}?(?:\( )?(?P<label>L )?(?:\) )?"
    r"(?(label)(?:holds |is true )?|(?:holds|is true|is valid) )(?:true )?"
    r"(?:for|at) (?P<which>(?:[a-z]\w* ){0,3})(?P<step>[FS] )"
)
_USED = words(r"induct\w+ (?:hypothesis|assumption) (?!is |states |: )")


def unstated_in(reading: Reading, goals: Sequence[Entry], counters: set[str]) -> list[Said]:
    """What a proof takes from a hypothesis that it never stated holds at that step alone."""
    sentence, trees = reading.sentence, filter(None, (each.formula for each in goals))
    nodes = [x for each in trees for x in each.walk()]
    steps = [x.args[1] for x in nodes if x.op == "index"] + [x for x in nodes if x.text in counters]
    places = [each.start for each in sentence.spans(_USED)][:1]
    formulas = {at: unknown(UNSTATED, sentence.tokens[at], steps) for at in places}
    return [
        Said(at, "suppose", Entry(sentence.tokens[at], "assumption", formula, reading.passage))
        for at, formula in formulas.items()
    ]


def hypothesis_in(reading: Reading, goals: Sequence[Entry]) -> Said | None:
    """The `goals` are what the proof has last said that it wants, or else its conclusions."""
    sentence = reading.sentence
    if not (found := _HOLDS.search(sentence.text)):
        return None
    at, steps = sentence.span(found).start, sentence.subjects_in(sentence.span(found, "step"))
    labels = [sentence.references[x] for x in sentence.span(found, "label")]
    goals = [each for each in goals if {*labels} <= {*each.labels}]
    typed, counters = sentence.said(sentence.span(found)), names_in(steps)
    formula = unknown(typed, sentence.tokens[at], steps)
    is_one_step = len(steps) == len(counters) == 1 and not {"all", "every"} & {
        *found["which"].split()
    }
    if is_one_step and len(goals) == 1 and goals[0].formula and counters <= names_of(goals[0]):
        formula = renamed(goals[0].formula, dict.fromkeys(counters, steps[0]))
    entry = Entry(sentence.tokens[at], "assumption", formula, reading.passage, words=typed)
    return Said(at, "suppose", entry)
