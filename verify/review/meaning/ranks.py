"""Finds which names of a passage are numbers, vectors or matrices.

Evidence for a vector or a matrix is weighed first, since what holds of them holds of numbers too.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum
from itertools import pairwise

from certiform.verify.language.spelling import SMALL_GREEK
from certiform.verify.language.syntax import ORDERS
from certiform.verify.review.meaning.trees import Name, Tree


class Rank(Enum):
    NUMBER, VECTOR, ROW, MATRIX = "real", "vector", "row", "matrix"
    ARRAY = "array"
    """Only ever demanded: a vector, or a matrix if the name is a capital."""


NUMBER, VECTOR, ROW, MATRIX, ARRAY = Rank
Known = Mapping[Name, Rank]
LOEWNER = (r"\preceq", r"\succeq", r"\prec", r"\succ")
OF_MATRICES = ("trace", "eig_max", "eig_min", "sv_max", "sv_min")
_TURNED = {VECTOR: ROW, ROW: VECTOR}
_PRODUCTS = {(ROW, VECTOR): NUMBER, (VECTOR, ROW): MATRIX, (MATRIX, VECTOR): VECTOR}
_PRODUCTS |= {(ROW, MATRIX): ROW, (MATRIX, MATRIX): MATRIX, (VECTOR, VECTOR): NUMBER}
_GREEK_FACTORS = {*SMALL_GREEK} - {"theta", "xi", "zeta", "phi", "varphi", "psi", "omega"}
_LIKE_THE_BODY = ("sum", "int", "lim", "mean", "derivative")
_LIKE_A_PART = (r"\odot", r"\circ", r"\oslash", r"\otimes", "^", "(", "[")


def declared(trees: Iterable[Tree]) -> dict[Name, Tree]:
    """The first `kind` of each name, where it is asserted."""
    found: dict[Name, Tree] = {}
    for tree in trees:
        if tree.op == "kind" and tree.args[0].op == "name" and rank_of_kind(tree):
            found.setdefault(tree.args[0].name, tree)
        elif tree.op == "phrase" and tree.text in ("positive", "step_size"):
            found.setdefault(tree.args[1].name, Tree("kind", tree.args[1:], "real"))
        elif tree.op == "and":
            found = declared(tree.args) | found
    return found


def rank_of_kind(kind: Tree) -> Rank | None:
    return {"vector": VECTOR, "matrix": MATRIX, "real": NUMBER, "integer": NUMBER}.get(kind.text)


class Ranks:
    def __init__(self, trees: Sequence[Tree], known: Known, numbers: Iterable[Name] = ()) -> None:
        """The `numbers` are so elsewhere, which makes them the last choice for a vector."""
        self.known = dict(known)
        self._numbers = {*numbers}
        self._open = {tree: _names(tree) for tree in trees}
        self.names = [*dict.fromkeys(name for names in self._open.values() for name in names)]
        self.known |= {name: NUMBER for name in self.names if name.is_whole}
        self._divisors = {x.name for tree in trees for x in _divisors(tree)}
        self._numbers |= self._divisors
        products = (x for tree in trees for x in tree.walk() if x.op == "mul")
        self._inner = {x.name for y in products for x, z in pairwise(y.args) if z.op == "transpose"}
        """As X is in e^T X X^T e, where it is no column."""
        self._of: dict[Tree, Rank | None] = {}
        self._finds_numbers = self._by_convention = False

    def gather(self, around: Known) -> None:
        """From the passage itself, and from the declarations `around` it."""
        self._adopt(around)
        self._finds_numbers = True
        self._settle()

    def complete(self, elsewhere: Known) -> None:
        """From the rest of the paper, and then by the conventions on letters."""
        self._adopt(elsewhere)
        self._by_convention = True
        self._settle()
        matrices = {(x.letter, x.font) for x, rank in self.known.items() if rank is MATRIX}
        for name in self.names:
            is_akin = (name.letter, name.font) in matrices and name.is_capital
            if name not in self.known and is_akin and "__" not in name.scripts:
                self.known[name] = MATRIX
        self._settle()

    def _adopt(self, others: Known) -> None:
        for takes_numbers in False, True:
            for name in self.names:
                is_array = others.get(name, NUMBER) is not NUMBER and name not in self._divisors
                if is_array or (takes_numbers and others.get(name) is NUMBER):
                    self.known.setdefault(name, others[name])
            self._settle()

    def _settle(self) -> None:
        count = -1
        while count < len(self.known):
            count, known = len(self.known), self.known
            self._open = {
                x: y for x, y in self._open.items() if not all(map(known.__contains__, y))
            }
            for tree in self._open:
                self._visit(tree)

    def _visit(self, tree: Tree) -> Rank | None:
        ranks = [*map(self._visit, tree.args)]
        rank = self._of[tree] = self._rank(tree, ranks)
        return rank

    def _rank(self, tree: Tree, ranks: list[Rank | None]) -> Rank | None:
        """Demands of its parts what it needs of them."""
        args = tree.args
        match tree.op:
            case "number":
                return None if tree.text == "0" else NUMBER
            case "name":
                if tree.arguments and not _is_stacked(tree, self.known):
                    point = self._link(tree.name.points, tree.arguments[0])
                    if point is NUMBER and self.known.get(tree.name.points, NUMBER) is not NUMBER:
                        return NUMBER  # It acts on a vector entry by entry.
                if "bold" in tree.name.font or "vec" in tree.name.text[1:]:
                    self._give(tree.name, ARRAY)
                return self.known.get(tree.name)
            case "add" | "neg":
                return self._alike(args)
            case "cases":
                return self._alike(args[::2])
            case "mul":
                return self._product(tree, ranks)
            case "transpose" | "turned":
                if tree.op == "transpose" or tree.text == "transposes":
                    self._demand(args[0], ARRAY)
                return ranks[0] and _TURNED.get(ranks[0], ranks[0])
            case "pow" | "over" | "mean" | "phrase":
                return ranks[0]
            case "ranged":
                return ranks[-1]
            case "norm" | "dot":
                return self._length(tree)
            case "entry":
                self._demand(args[0], MATRIX if args[2:] else VECTOR)
                return NUMBER
            case "unit":
                return VECTOR
            case "identity" | "hessian":
                return MATRIX
            case "grad" | "prox" | "proj" | "subgradient":
                at = args[-1 if tree.op == "prox" else 1]
                self._demand(at, ARRAY)
                return self._link(args[0].name.points, at)
            case "call" if tree.text in OF_MATRICES:
                self._demand(args[0], MATRIX)
                return NUMBER
            case "call":
                return self._alike(args) if args else NUMBER
            case "binder" | "opaque":
                return self._opaque(tree, ranks)
            case "relation" | "inside" | "kind" | "property":
                self._formula(tree)
        return NUMBER

    def _length(self, tree: Tree) -> Rank:
        operands = tree.args[: 1 + (tree.op == "dot")]
        self._alike(operands)
        for each in operands:
            self._demand(each, MATRIX if tree.text in ("F", "op", "nuc") else ARRAY)
        for weight in tree.args[1:] if tree.op == "norm" else ():
            stem = weight.args[0] if weight.op == "pow" else weight
            if stem is not weight or stem.indices:
                self._demand(weight, MATRIX if stem.name.is_capital else None)
        return NUMBER

    def _opaque(self, tree: Tree, ranks: list[Rank | None]) -> Rank | None:
        if tree.op == "binder" and tree.text.startswith(("arg", *_LIKE_THE_BODY)):
            like = tree.args[0].args[:1] if tree.text.startswith("arg") else tree.args[-1:]
            return self._link(tree.name, *like) if like else self.known.get(tree.name)
        if tree.op == "binder" and tree.text in ("min", "max", "inf", "sup", "every"):
            self._demand(tree.args[-1], NUMBER)
            return self.known.setdefault(tree.name, NUMBER)
        arrays = [each for each in ranks if each and each is not NUMBER]
        is_like = tree.text.replace("#", "").strip().startswith(_LIKE_A_PART)
        if "matrix" in tree.text or "diag" in tree.text.lower():
            self._give(tree.name, MATRIX if self._by_convention else None)
        elif arrays and (is_like or self._by_convention):
            self._give(tree.name, arrays[0])
        return self.known.get(tree.name)

    def _formula(self, tree: Tree) -> None:
        args = tree.args
        match tree.op, tree.text:
            case "relation", sign if sign in LOEWNER:
                for each in args:
                    self._demand(each, MATRIX)
            case "relation", sign if sign in ORDERS:
                for each in args:
                    self._demand(each, NUMBER)
            case ("relation", "=" | ":=" | "!=" | r"\gets" | "at") | ("property", "unbiased"):
                self._alike(args)
            case "inside", _ if args[1].op == "name":
                self._link(args[1].name.points, args[0])
            case "inside", _ if args[1].op == "subgradient" or args[1].text.startswith("arg"):
                self._alike(args)
            case "kind", _:
                self._demand(args[0], rank_of_kind(tree))
            case "property", "psd" | "pd":
                self._demand(args[0], MATRIX)
            case "property", "eigenbasis":
                self._demand(args[0], MATRIX)
                self._demand(args[2], VECTOR)
            case "property", "gaussian":
                self._alike(args[:2])
                self._demand(args[0], VECTOR if self._of[args[2]] is MATRIX else None)
            case "property", "convex" | "smooth" | "strongly_convex" | "convex_set":
                self._give(args[0].name.points, VECTOR if self._by_convention else None)

    def _alike(self, trees: Sequence[Tree]) -> Rank | None:
        ranks = [*filter(None, (self._of[each] for each in trees))]
        rank = next((each for each in ranks if each is not NUMBER), NUMBER) if ranks else None
        for each in trees if len(ranks) < len(trees) else ():
            self._demand(each, rank)
        return rank

    def _link(self, name: Name, tree: Tree) -> Rank | None:
        """They have one rank. A function of numbers may be taken at a vector's entries too."""
        if (rank := self._of[tree]) is None:
            is_weak = name.arguments < 0 and self.known.get(name) is NUMBER
            self._demand(tree, None if is_weak else self.known.get(name))
        elif rank is not NUMBER or self._finds_numbers:
            self._give(name, rank)
        return rank or self.known.get(name)

    def _product(self, tree: Tree, ranks: list[Rank | None]) -> Rank | None:
        """A factor of unknown rank is taken for a number where the others make a vector."""
        rank = NUMBER
        for array in (x for x in ranks if x and x is not NUMBER):
            rank = array if rank is NUMBER else _PRODUCTS.get((rank, array), array)
        unknown = [x for x, each in zip(tree.args, ranks, strict=True) if each is None]
        if not unknown:
            return rank
        if any(each.op in ("transpose", "turned") for each in unknown):
            for each, after in zip(tree.args, ranks[1:], strict=False):
                if each.op in ("transpose", "turned") and after in (VECTOR, MATRIX):
                    self._demand(each.args[0], ARRAY if each.text != "either" else None)
            return None
        if rank is NUMBER:
            return None
        last = max(at for at, each in enumerate(ranks) if each and each is not NUMBER)
        later = [each for each in tree.args[last:] if each in unknown and self._odds(each)]
        if rank is ROW and (column := self._likeliest(later)):
            self._demand(
                column, VECTOR if self._by_convention or not column.name.is_capital else None
            )
        elif tree.args[last].op == "identity":
            return None if later else MATRIX
        elif rank is not ROW and self._by_convention and (before := tree.args[last - 1]) in unknown:
            stem = before.args[0] if before.op == "pow" else before
            if last and stem.name.is_capital and stem.name not in self._numbers:
                self._demand(before, MATRIX)
        may_go_on = [each for each in later if self._odds(each) > 1 + self._by_convention]
        may_go_on += [x for x in later[:1] if x.indices and x.name not in self._numbers]
        if tree.text == "." and rank is VECTOR:
            may_go_on = [each for each in unknown if self._odds(each) > 2]
            for each in may_go_on if self._by_convention else ():
                self._demand(each, VECTOR if each.name.letter in "uvwxyzgh" else None)
        return None if rank is ROW or (may_go_on and (rank is MATRIX or tree.text)) else rank

    def _odds(self, tree: Tree) -> int:
        """How likely a factor is to be the vector: 0 if it cannot be."""
        if self._of[tree]:
            return 0 if self._of[tree] is NUMBER else 4
        match tree.op:
            case "name" if tree.name in self._numbers or wholes(tree.name, self.known):
                return 1
            case "name":
                is_factor = tree.name.letter in (*_GREEK_FACTORS, *"cijknt") or tree.name.is_capital
                return 2 if is_factor else 3
            case "add" | "neg":
                odds = [*map(self._odds, tree.args)]
                return max(odds) if all(odds) else 0
            case "mul":
                return max(map(self._odds, tree.args))
            case "ranged" | "binder":
                return self._odds(tree.args[-1])
            case "mean" | "call" if tree.op == "mean" or tree.text == "sign":
                return self._odds(tree.args[0])
        return 3 * (tree.op in ("opaque", "grad", "prox", "proj"))

    def _likeliest(self, factors: Sequence[Tree]) -> Tree | None:
        odds = [*map(self._odds, factors)]
        best = [x for x, each in zip(factors, odds, strict=True) if each and each == max(odds)]
        return best[-1] if len(best) == 1 or (best and self._by_convention) else None

    def _give(self, name: Name, rank: Rank | None) -> None:
        if rank is ARRAY and name.font == "opaque" and not self._by_convention:
            return
        if rank is ARRAY and name.is_capital and name.font != "opaque":
            rank = MATRIX if self._by_convention else None
        if name in self._divisors and rank is not MATRIX and "bold" not in name.font:
            rank = rank and NUMBER
        if rank and (rank is not NUMBER or self._finds_numbers):
            self.known.setdefault(name, VECTOR if rank is ARRAY else rank)

    def _demand(self, tree: Tree, rank: Rank | None) -> None:
        if rank is None or (rank is NUMBER and not self._finds_numbers):
            return
        if self._of[tree] and tree.op != "mul":
            return
        match tree.op:
            case "name" if rank is VECTOR and tree.name.is_capital and tree.name in self._inner:
                self._give(tree.name, ARRAY)
            case "name" | "opaque" | "binder":
                self._give(tree.name, rank)
            case "add" | "neg" | "cases":
                for each in tree.args[:: 1 + (tree.op == "cases")]:
                    self._demand(each, rank)
            case "transpose" | "turned" if tree.op == "transpose" or rank is not NUMBER:
                self._demand(tree.args[0], _TURNED.get(rank, rank))
            case "mean" | "turned":
                self._demand(tree.args[0], rank)
            case "ranged" | "proj" | "prox":
                self._demand(tree.args[-1], rank)
            case "grad":
                self._demand(tree.args[1], rank)
            case "pow" | "over" if rank in (NUMBER, MATRIX):
                self._demand(tree.args[0], rank)
            case "call" if rank is NUMBER or tree.text == "sign":
                for each in tree.args:
                    self._demand(each, rank)
            case "mul":
                self._demand_of_factors(tree, rank)

    def _demand_of_factors(self, tree: Tree, rank: Rank) -> None:
        unknown = [each for each in tree.args if self._of[each] is None]
        arrays = [each for each in tree.args if self._of[each] not in (None, NUMBER)]
        rows = [each for each in unknown if each.op == "transpose" or each.text == "transposes"]
        rows += [x for x in unknown if x.op == "turned" and not x.text and x is not tree.args[-1]]
        if rank is NUMBER and rows and not arrays:
            self._demand(rows[0].args[0], VECTOR)
        elif rank is NUMBER and not arrays:
            is_dot = tree.text == "." and sum(self._odds(each) > 2 for each in unknown) > 1
            for each in unknown if self._by_convention or not is_dot else ():
                self._demand(each, NUMBER)
        elif rank is NUMBER and rows:
            self._demand(rows[0].args[0], VECTOR if self._of[arrays[0]] is not ROW else MATRIX)
        elif rank is NUMBER:
            is_open = [self._of[each] for each in arrays] == [VECTOR if tree.text else ROW]
            if is_open and (other := self._likeliest(unknown)):
                self._demand(other, VECTOR)
            for each in unknown if self._of[arrays[0]] is ROW else ():
                if tree.args.index(arrays[0]) < tree.args.index(each) < tree.args.index(arrays[-1]):
                    self._demand(each, MATRIX if each.name.is_capital else None)
        elif rank is MATRIX:
            is_open = not arrays or (self._by_convention and arrays[-1].op != "identity")
            for each in unknown if is_open else ():
                stem = each.args[0] if each.op in ("pow", "transpose", "turned") else each
                is_capital = stem.name.is_capital and stem.name not in self._numbers
                if is_capital and (self._by_convention or len(unknown) == 1):
                    self._demand(each, MATRIX)
        elif all(self._of[each] is MATRIX for each in arrays):
            later = [
                x for x in tree.args[tree.args.index(arrays[-1]) if arrays else 0 :] if x in unknown
            ]
            later = [each for each in later if not arrays or self._odds(each) > 2 or rank is VECTOR]
            if found := self._likeliest(later):
                self._demand(found, rank)


def wholes(name: Name, known: Known) -> list[tuple[Name, slice]]:
    """The vectors and matrices of which this may be an entry, each with where its places are."""
    found = []
    end = len(name.scripts.rstrip("(") if "_" in name.scripts else name.scripts)
    for rank, places in (VECTOR, "_"), (VECTOR, "("), (MATRIX, "__"):
        start = end - len(places)
        if name.scripts[:end].endswith(places) and not name.arguments:
            scripts = name.scripts[:start] + name.scripts[end:]
            for font in dict.fromkeys((name.font, f"bold {name.font}".strip())):
                if known.get(whole := Name(name.text, font, scripts)) is rank:
                    found.append((whole, slice(start, end)))
    return found


def _is_stacked(call: Tree, known: Known) -> bool:
    """As in f(X), where a function of vectors may be taken at each row."""
    point = call.arguments[0]
    return known.get(call.name.points) is VECTOR and point.is_variable and point.name.is_capital


def _divisors(tree: Tree) -> Iterator[Tree]:
    """The names that are divided by, or that are exponents. A root may be taken by entries."""
    for each in (x for x in tree.walk() if x.op in ("over", "pow")):
        for factor in each.args[-1].args if each.args[-1].op == "mul" else each.args[-1:]:
            yield factor.args[0] if factor.op == "pow" and factor.args[1].op == "number" else factor


def _names(tree: Tree) -> list[Name]:
    """All that need a rank."""
    found = []
    for each in tree.walk():
        found += [each.name] if each.name.text else []
        if each.name.arguments:
            found.append(each.name.points)
        if each.op in ("grad", "prox", "proj", "subgradient", "property", "inside"):
            found.append(each.args[each.op == "inside"].name.points)
    return [*dict.fromkeys(name for name in found if name.text)]
