"""The step that a mean is given: by its subscript, or by what stands after its bar."""

from collections.abc import Iterator, Sequence

from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.syntax import Node, NotationError, nodes_in, number

FILTRATIONS = ("Fcal", "Fscr", "Gcal", "Gscr", "Hcal", "Hscr")
"""The letters that stand for a filtration after a bar, unless they are declared."""
STEPS = ("t", "k", "n", "s", "T")
"""As a mean's subscript, these are steps without more evidence."""
_FIX = r"Write \mathbb{E}_t for the mean given what is known before step t draws anything."


def step_of(mean: Node, usage: Usage, hypotheses: Sequence[Node]) -> list[Node]:
    """One step, or none for a mean that is given nothing."""
    names, (body, *scripts) = usage.names, mean.args
    if scripts[1:]:
        raise NotationError("a mean has a subscript or a condition, but not both.", mean.at)
    if scripts and not names.has_past and (mean.op != "mean" or scripts[0].op == "given"):
        declared = names.context.declare("X", "random")
        problem = f"a conditional mean needs something random. Declare it, as in {declared}"
        raise NotationError(problem, mean.at)
    if not (scripts and names.has_past):
        return []
    (script,) = scripts
    if script.op == "given":
        return _given(script.args[0], names, hypotheses)
    labels = {each.label for each in script.walk()} - {""}
    is_drawn = any(names.is_random(x) or names.shape(x) or names.is_sequence(x) for x in labels)
    chosen = {x.label for each in body.walk() if each.op == "member" for x in each.args}
    is_step = all(_counts(each, usage) for each in script.walk() if each.label)
    is_step = is_step and not (_may_be_sampled(mean, usage) or (mean.is_latex and "B" in labels))
    if is_drawn or not is_step or script.op in ("list", "letters") or labels & chosen:
        problem = "a mean's subscript is a step, and this one may name what the mean is over."
        raise NotationError(f"{problem} {_FIX} For the whole mean, leave it out.", mean.at)
    return [script]


def _may_be_sampled(mean: Node, usage: Usage) -> bool:
    """As the i of a paper's E_i[g_i] is, unless some other mean runs through the steps i."""
    body, script = mean.args
    is_free = mean.is_latex and script.op == "name" and script.label in ("i", "j")
    others = (x.args[1] for x in usage.nodes if x.op in ("mean", "statistic") and x.args[1:])
    is_counted = any(x.op == "bound" for each in others for x in each.walk())
    return is_free and body.mentions(script.label) and not is_counted


def _counts(letter: Node, usage: Usage) -> bool:
    """Whether it is plainly a step. The B of E_B may be a batch."""
    if letter.op == "bound" or letter.label in STEPS or usage.names.is_declared(letter.label):
        return True
    others = [each for each in usage.nodes if each.op not in ("mean", "statistic")]
    return usage.is_index(letter.label, others)


def independence(node: Node, usage: Usage, hypotheses: Sequence[Node]) -> Node:
    """With past(t) for a filtration. A single ⊥ between vectors may say orthogonal."""
    names = usage.names
    if node.at.text == r"\perp" and (all(map(usage.shapes.of, node.args)) or not names.has_random):
        fix = r"Write \langle x, y\rangle = 0, or \perp\!\!\!\perp between random variables."
        raise NotationError(f"this may say orthogonal or independent. {fix}", node.at)
    sides = (
        Node("property", x.at, (_step(x, names, hypotheses),), "past")
        if _is_filtration(x, names)
        else x
        for x in node.args
    )
    return node.with_args(*sides)


def _given(condition: Node, names: Names, hypotheses: Sequence[Node]) -> list[Node]:
    if _is_filtration(condition, names):
        return [_step(condition, names, hypotheses)]
    if reference := names.reference(condition):
        name = reference.name
        if name in names.recurrent and len(reference.indices) == 1:
            return [*reference.indices]
        is_fixed = not (names.is_random(name) or name in names.recurrent)
        if is_fixed and names.is_declared(name) and names.shape(name):
            return []  # A constant tells nothing.
    problem = "a mean is given only a filtration, an iterate of the recurrence or a fixed vector."
    raise NotationError(f"{problem} {_FIX}", condition.at)


def _step(filtration: Node, names: Names, hypotheses: Sequence[Node]) -> Node:
    """The t for which it is what is known before step t."""
    nodes = nodes_in(hypotheses)
    if len({x.args[0].label for x in (filtration, *nodes) if _is_filtration(x, names)}) > 1:
        raise NotationError(f"a claim has one filtration, and this has two. {_FIX}", filtration.at)
    leads = {_lead(each, names) for each in nodes} - {None}
    if leads not in ({0}, {1}):
        problem = f"the hypotheses do not fix whether {filtration.shown} holds that step's draw."
        raise NotationError(f"{problem} {_FIX}", filtration.at)
    return _later(filtration.args[1]) if leads == {1} else filtration.args[1]


def _is_filtration(node: Node, names: Names) -> bool:
    stem = node.args[0].label if node.op == "index" else ""
    return stem in FILTRATIONS and not names.is_declared(stem) and node.args[1].op != "list"


def _lead(node: Node, names: Names) -> int | None:
    """How far the latest draw in a mean, or in what is independent, is ahead of the filtration.

    No hypothesis means to condition on that very draw, so it is the first that is not known.
    """
    if node.op not in ("mean", "statistic", "property") or len(node.args) != 2:
        return None
    body, given = node.args
    filtration = given.args[0] if given.op == "given" else given
    if not _is_filtration(filtration, names):
        return None
    counter, offset = _shift(filtration.args[1])
    draws = [_shift(each) for each in _draws(body, names)]
    if not counter or not draws or any(letter != counter for letter, _ in draws):
        return None
    return max(ahead for _, ahead in draws) - offset


def _draws(body: Node, names: Names) -> Iterator[Node]:
    """The step of each member of a random sequence that no recurrence defines."""
    for reference in filter(None, map(names.reference, body.walk())):
        if names.is_random(reference.name) and reference.name not in names.recurrent:
            yield from reference.indices[:1]


def _shift(index: Node) -> tuple[str, int]:
    """The t and the -1 of t - 1. Any other form has no letter."""
    first, *rest = index.args if index.op == "add" else (index,)
    if not rest:
        return first.label, 0
    amount = rest[0].args[0] if rest[0].op == "minus" else rest[0]
    if rest[1:] or amount.op != "number" or not amount.text.isdecimal():
        return "", 0
    return first.label, int(amount.text) * (-1 if rest[0].op == "minus" else 1)


def _later(step: Node) -> Node:
    """The step after it."""
    counter, offset = _shift(step)
    if counter and offset == -1:
        return step.args[0]
    terms = step.args if step.op == "add" else (step,)
    return Node("add", step.at, (*terms, number("1", step.at)))
