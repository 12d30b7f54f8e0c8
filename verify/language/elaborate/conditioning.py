"""The step that a mean is given: by its subscript, or by what stands after its bar."""

from collections.abc import Iterator, Sequence

from certiform.verify.language.elaborate.names import Names
from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.syntax import Node, NotationError, nodes_in, number

FILTRATIONS = ("Fcal", "Fscr", "Gcal", "Gscr", "Hcal", "Hscr")
"""The letters that stand for a filtration after a bar, unless they are declared."""
_FIX = r"Write \mathbb{E}_t for the mean given what is known before step t draws anything."


def step_of(mean: Node, usage: Usage, hypotheses: Sequence[Node]) -> list[Node]:
    """One step, or none for a mean that is given nothing."""
    names, (body, *scripts) = usage.names, mean.args
    if scripts[1:]:
        raise NotationError("a mean has a subscript or a condition, but not both.", mean.at)
    if not scripts or (not names.has_random and scripts[0].op != "given"):
        return []
    (script,) = scripts
    if script.op == "given":
        return _given(script.args[0], names, hypotheses)
    labels = {each.label for each in script.walk()} - {""}
    is_drawn = any(names.is_random(x) or names.shape(x) or names.is_sequence(x) for x in labels)
    members = (x.args[1] for x in body.walk() if x.op == "index" and names.is_map(x.args[0].label))
    if is_drawn or script.op in ("list", "letters") or any(x.label in labels for x in members):
        problem = "a mean's subscript is a step, and this one may name what the mean is over."
        raise NotationError(f"{problem} {_FIX} For the whole mean, leave it out.", mean.at)
    return [script]


def _given(condition: Node, names: Names, hypotheses: Sequence[Node]) -> list[Node]:
    if _is_filtration(condition, names):
        step = condition.args[1]
        means = (x for x in nodes_in(hypotheses) if x.op in ("mean", "statistic"))
        leads = {lead for each in means if (lead := _lead(each, names)) is not None}
        if leads not in ({0}, {1}):
            raise NotationError(
                f"no hypothesis fixes whether {condition.shown} holds that step's draw. {_FIX}",
                condition.at,
            )
        return [_later(step) if leads == {1} else step]
    reference = names.reference(condition)
    if reference and reference.name in names.recurrent and len(reference.indices) == 1:
        return [*reference.indices]
    raise NotationError(
        f"a mean is given only a filtration or an iterate of the recurrence. {_FIX} "
        "If the condition is not random, leave it out.",
        condition.at,
    )


def _is_filtration(node: Node, names: Names) -> bool:
    stem = node.args[0].label if node.op == "index" else ""
    return stem in FILTRATIONS and not names.is_declared(stem) and node.args[1].op != "list"


def _lead(mean: Node, names: Names) -> int | None:
    """How far its latest draw is ahead of its filtration. Nobody conditions on that very draw."""
    body, *given = mean.args
    if not given or given[0].op != "given" or not _is_filtration(given[0].args[0], names):
        return None
    counter, offset = _shift(given[0].args[0].args[1])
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
