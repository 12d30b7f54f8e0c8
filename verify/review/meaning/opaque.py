"""A binder that has no meaning in the language, as an unknown function of its free parts.

Its text, with the bound names numbered and a # for each largest part in which none of them occurs,
tells it from others. So equal terms mean equal things, and a part can be replaced by its equal.
A mean depends on more than the values of its parts, and so may a binder that does not say which
names it binds. Their text has all that they hold, and their parts are only their plain names.
"""

from dataclasses import dataclass, field, replace

from certiform.verify.review.meaning.trees import OF_A_FUNCTION, Name, Tree, shown


@dataclass
class Template:
    text: str = ""
    parts: list[Tree] = field(default_factory=list)
    """One for each #."""
    named: dict[Name, Tree] = field(default_factory=dict)
    """The plain names that are in the text, and are arguments too."""
    hidden: list[Name] = field(default_factory=list)
    """The free names that only the text has."""


def template(tree: Tree) -> Template:
    found = Template()
    found.text = shown(_with_holes(tree, {}, tree.op == "binder", found))
    return found


def _with_holes(tree: Tree, bound: dict[Name, int], is_sure: bool, found: Template) -> Tree:
    if tree.op == "name" and tree.name in bound:
        tree = replace(tree, name=tree.name._replace(text=f"_{bound[tree.name]}", font=""))
    elif tree.op == "name":
        found.hidden.append(tree.name)
    elif tree.op == "binder" or (tree.op == "opaque" and tree.text.count("#") != len(tree.args)):
        tree = replace(tree, text=tree.text.replace("#", "·"))
    is_sure = is_sure and tree.op != "mean" and (tree.op != "binder" or bool(tree.bound))
    depth = max(bound.values(), default=0)
    inner = bound | {name: depth + at for at, name in enumerate(tree.bound, 1)}
    args = []
    for at, part in enumerate(tree.args):
        outer = bound if tree.op == "ranged" and at in (1, 2) else inner
        names = part.names()
        is_function = tree.op in OF_A_FUNCTION and not at
        is_free = names and outer.keys().isdisjoint(names) and _has_value(part) and not is_function
        if is_free and is_sure:
            found.parts.append(part)
            args.append(Tree("number", text="#"))
        elif is_free and part.is_variable:
            found.named.setdefault(part.name, part)
            args.append(part)
        else:
            args.append(_with_holes(part, outer, is_sure, found))
    return tree.with_args(*args)


def _has_value(tree: Tree) -> bool:
    is_limit = tree.op == "relation" and tree.text in ("~", "at")
    return not is_limit and tree.op not in ("over", "and", "kind", "list")
