"""What a quantifier, a derivative, a mean or a definition is about."""

from certiform.verify.language.elaborate.usage import Usage
from certiform.verify.language.spelling import looks_real
from certiform.verify.language.syntax import (
    ALMOST_SURELY,
    BY_DEFINITION,
    Node,
    NotationError,
    conjuncts,
)

_STEPS = ("t", "k", "n")
"""Under a mean, these say which step's noise it is over."""


def integers(binder: Node, usage: Usage) -> None:
    """A bound name is an integer only where the notation shows it."""
    names, (index, *ends, body) = usage.names, binder.args
    name, evidence = index.text, [*body.walk()]
    if looks_real(name):  # The ε of C_ε is no index, though it has made C a sequence.
        inferred = {x for x in evidence if x.args and names.evidence(x.args[0].label) == "notation"}
        evidence = [each for each in evidence if each not in inferred]
    if index.is_integer or usage.is_index(name, evidence):
        return
    if binder.op == "for_all" and name in names.meanings and names.meanings[name].kind.is_random:
        raise NotationError(f'{name} is random, so "for all" needs another name.', index.at)
    if body.op == "implies":
        bounds = (x for x in conjuncts(body.args[0]) if x.op == "relation" and x.is_latex)
        ends += [side for each in bounds for side in each.args if side.label != name]
    is_interval = len(ends) == 2 and not any(x.label for each in ends for x in each.walk())
    if is_interval or names.word(name) != "integer":
        listed = rf"{name} \in \{{1, \dots, n\}}" if binder.is_latex else f"{name} = 1..n"
        declared = "" if is_interval else f", or declare {names.context.declare(name, 'integer')}"
        what = binder.at.text
        real = f"For a real or a vector, declare it, as in {names.context.declare(name, 'real')}"
        real = real if binder.op == "for_all" else f"{what} ranges over integers only"
        raise NotationError(
            f"{name} may be real. {real}. For an integer, write {listed}{declared}",
            index.at,
        )


def derivatives(node: Node, usage: Usage) -> None:
    variable, body, _ = node.args
    name = variable.label
    if not node.is_latex and f"d{name}" in usage.names.meanings and usage.names.shape(f"d{name}"):
        raise NotationError(f"this may be a derivative or a quotient. Rename d{name}.", node.at)
    labels = {each.label for each in body.walk() if each.op in ("name", "bound")} - {"e", "pi"}
    for each in sorted(labels):
        if each.partition("_")[0].endswith("dot") and not usage.names.is_declared(each):
            problem = f"{each} may depend on {name}, but it would be one constant here."
            raise NotationError(f"{problem} Write it out, or declare it.", node.at)
    is_unstated = any(usage.names.evidence(each) != "declared" for each in labels)
    if node.text and name not in labels and is_unstated:
        problem = f"{name} does not occur in this derivative, so its names may depend on {name}."
        raise NotationError(f"{problem} Write them out.", node.at)


def means(node: Node, usage: Usage) -> None:
    """A subscript is read only where it can mean nothing but the mean over all the noise."""
    scripts = {
        str(x.args[1].outline()) if x.args[1:] else "" for x in usage.nodes if x.op == "mean"
    }
    if scripts == {""} or usage.names.has_past or node.args[-1].op == "given":
        return
    noises = [name for name in usage.names.meanings if usage.names.word(name) == "noise"]
    letters = [x for each in node.args[1:] for x in each.walk() if x.label]
    is_whole = all(x.op != "bound" and x.label in (*noises, *_STEPS) for x in letters)
    if len(scripts) > 1 or noises[1:] or not is_whole:
        problem = "it is not clear what this mean is over. Write every mean with no subscript."
        raise NotationError(problem, node.at)


def events(probability: Node, usage: Usage) -> None:
    if any(x.op == "or" and x.text == "|" for x in probability.args[0].walk()):
        fix = 'Write "or", or P(A and B)/P(B).'
        raise NotationError(f'this bar may mean "or", or "given". {fix}', probability.at)


def surely(relation: Node, usage: Usage) -> None:
    if getattr(relation.at, "words", "") == ALMOST_SURELY and not usage.names.has_random:
        declared = usage.names.context.declare("X", "random")
        problem = f"this holds almost surely, but nothing is random. Declare it, as in {declared}"
        raise NotationError(problem, relation.at)


def definitions(relation: Node, usage: Usage) -> None:
    if relation.text not in (":=", BY_DEFINITION):
        return
    defined, value = relation.args
    if usage.names.reference(defined) is None:
        raise NotationError("only a name can be defined. Write = for a claim.", relation.at)
    if any(x.op == defined.op and x.outline() == defined.outline() for x in value.walk()):
        problem = f"{defined.shown} is on both sides, so this may be an assignment."
        raise NotationError(f"{problem} Index its values, as in x_{{t+1}} = x_t.", relation.at)
