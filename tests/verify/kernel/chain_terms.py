"""Random terms of every operator, with so few names that binders often clash."""

from fractions import Fraction
from random import Random

from certiform.verify.kernel.building import ONE, PI, ZERO, eq, for_each, number, variable
from certiform.verify.kernel.operators import COMPARISONS, OPERATORS
from certiform.verify.kernel.terms import Term

REALS = [variable(name) for name in "xy"]
INTEGERS = [variable(name, "integer") for name in "ijn"]
INTERNAL = [variable(name, "integer") for name in ("i'", "#0")]
"""Names that the kernel itself gives to bound variables."""
SIZES = [*INTEGERS[1:], ONE, number(2)]
NUMBERS = [number(Fraction(n)) for n in ("0", "0", "1", "1", "-1", "2", "3", "1/2", "-3/2")]
EXPONENTS = [number(Fraction(n)) for n in ("0", "1", "2", "3", "-1", "-1", "-2", "1/2", "-1/2")]
SMOOTH = ["add", "add", "mul", "mul", "pow", "pow", "pow", "exp", "log", "sum", "derivative"]
CIRCULAR = ["sin", "cos", "tan", "asin", "acos", "atan", "asinh"]
SMOOTH += ["circular", "circular"]
ROUGH = ["min", "max", "mod", "abs", "ite", "function", "integer", "trace", "norm2"]
ROUGH += ["product", "range_min", "range_max", "series", "dot", "dot", "entry", "value", "extremum"]
ROUGH += ["norm_in", "norm_in", "spectral", "spectral"]
ATOMS = ["converges", "psd", "matrix_eq", "has_prox", "inside", "class", "class", "every", "every"]
ATOMS += ["pd", "smooth_in"]
NORMS = [Term("named_norm", value="N"), *map(Term, ("euclidean", "max_norm", "operator_norm"))]
CLASSES = [
    op
    for op, it in OPERATORS.items()
    if it.gives == "boolean" and it.takes[0] == "f" and op not in ATOMS
]


class Terms(Random):
    def index(self):
        return self.choice([*INTEGERS, *INTEGERS, *INTERNAL])

    def integer(self, depth):
        op = self.choice(["leaf", "leaf", "add", "mul", "mod", "min", "floor", "ceil", "sign"])
        if depth <= 0 or op == "leaf":
            return self.choice([self.index(), number(self.randint(-1, 2))])
        if self.random() < 0.1:
            op, count = self.choice([("factorial", 1), ("binomial", 2)])
            return Term(op, *(self.integer(depth - 1) for _ in range(count)))
        if op in ("floor", "ceil", "sign"):
            return Term(op, self.real(depth - 1))
        return Term(op, self.integer(depth - 1), self.integer(depth - 1))

    def real(self, depth, x=None):
        """Under a derivative in `x`, the term is likely to depend on it, and to be smooth."""
        if depth <= 0:
            leaves = [*REALS, self.index(), self.choice(NUMBERS), self.choice(NUMBERS)]
            return x if x and self.random() < 0.5 else self.choice(leaves)

        def part(x=x):
            return self.real(self.randint(0, depth - 1), x)

        match op := self.choice(SMOOTH if self.random() < (0.85 if x else 0.55) else ROUGH):
            case "pow":
                return Term(op, part(), self.choice([self.choice(EXPONENTS), part()]))
            case "abs" | "exp" | "log":
                return Term(op, part())
            case "circular":
                return Term(self.choice(CIRCULAR), PI if self.random() < 0.1 else part())
            case "ite":
                return Term(op, self.formula(depth - 2), part(), part())
            case "sum" | "product" | "range_min" | "range_max":
                return Term(op, self.index(), *self.range(), part())
            case "series":
                return Term(op, *self.summands())
            case "dot":
                shape = self.choice(SIZES), self.choice([ONE, *SIZES])
                return Term(op, self.matrix(*shape, depth - 1), self.matrix(*shape, depth - 1))
            case "norm_in":
                matrix = self.matrix(self.choice(SIZES), self.choice(SIZES), depth - 1)
                return Term(op, matrix, self.norm())
            case "spectral":
                size, place = self.choice(SIZES), self.choice([ONE, self.integer(0)])
                square, other = self.square(size), self.matrix(size, self.choice(SIZES), 0)
                ways = (
                    ("eig", square, place),
                    ("sv", other, place),
                    ("weighted_norm", other, square),
                )
                return Term(*self.choice(ways))
            case "entry":
                matrix = self.matrix(self.choice(SIZES), self.choice(SIZES), depth - 1)
                return Term(op, matrix, *(self.choice([ONE, self.integer(0)]) for _ in range(2)))
            case "value":
                size = self.choice(SIZES)
                return Term(op, self.map(size), self.matrix(size, ONE, depth - 1))
            case "derivative":
                return self.derivative(depth - 1, x)
            case "extremum":
                found = self.extremum()
                return Term("norm2", found) if found.shape else found
            case "function":
                return Term(op, self.integer(depth), value=self.choice("fg"))
            case "integer":
                return self.integer(depth)
            case "trace" | "norm2":
                size = self.choice(SIZES)
                return Term(op, self.matrix(size, size, depth - 1))
        return Term(op, part(), part())

    def norm(self):
        return Term("dual", self.norm()) if self.random() < 0.4 else self.choice(NORMS)

    def square(self, size):
        """Often positive semidefinite."""
        matrix = self.matrix(size, size, 0)
        return self.choice([matrix, Term("moment", matrix, matrix)])

    def unknown(self):
        """A real or a matrix to bind, with a name that also occurs free."""
        rows, columns = self.choice(SIZES), self.choice([ONE, ONE, *SIZES])
        name = "A" + (rows.digest + columns.digest).hex()[::20]
        return self.choice([*REALS, Term("matrix", rows, columns, value=name)])

    def quadratic(self, u):
        """So that the oracle knows its least value."""
        square, line = Term("pow", u, number(2)) if not u.shape else Term("norm2", u), u
        if u.shape:
            line = Term("dot", u, self.matrix(*u.shape, 0))
            if self.random() < 0.3:
                line = Term("value", self.map(*u.shape), u)
        parts = (Term("mul", self.real(0), each) for each in (square, line, ONE))
        return Term("add", *parts)

    def extremum(self):
        return Term(self.choice(["inf", "sup", "argmin"]), u := self.unknown(), self.quadratic(u))

    def range(self):
        """Often of a known length, so that it is written out."""
        first = self.integer(0)
        return first, self.choice(
            [self.integer(1), Term("add", first, number(self.randint(-1, 2)))]
        )

    def summands(self):
        """Geometric, so that the oracle knows their sum."""
        index, ratio = self.index(), self.choice([*REALS, number(Fraction(1, 2)), self.real(0)])
        return index, self.integer(0), Term("mul", self.real(0), Term("pow", ratio, index))

    def map(self, size, columns=ONE):
        """H is a family."""
        letter, tag = self.choice("FFFGH"), (size.digest + columns.digest).hex()[::20]
        others = [columns, self.integer(0)] if letter == "H" else [columns] * (columns != ONE)
        return Term("map", size, *others, value=letter + tag)

    def atom(self):
        """A formula that does not compare numbers."""
        size = self.choice(SIZES)
        match op := self.choice(ATOMS):
            case "converges":
                return Term(op, *self.summands())
            case "every":
                comparison = self.choice(COMPARISONS), self.quadratic(u := self.unknown())
                return Term(op, u, self.choice([Term(*comparison, self.real(0)), self.formula(0)]))
            case "smooth_in":
                return Term(op, self.map(size), self.real(0), self.norm())
            case "pd":
                return Term(op, self.square(size))
            case "psd":
                return Term(op, self.matrix(size, size, 1))
            case "matrix_eq":
                return Term(op, self.matrix(size, ONE, 1), self.matrix(size, ONE, 0))
            case "has_prox":
                return Term(op, self.map(size), self.real(0))
            case "inside":
                home, point = self.map(size), self.matrix(size, ONE, 0)
                return Term(op, home, self.choice([point, Term("proj", home, point)]))
        op = self.choice(CLASSES)
        return Term(op, self.map(size), *(self.real(0) for _ in OPERATORS[op].takes[1:]))

    def derivative(self, depth, outer=None):
        x = self.choice(REALS)
        at = self.choice([x, ZERO, self.real(self.randint(0, 1), outer)])
        return Term("derivative", x, at, self.real(depth, x))

    def formula(self, depth):
        op = self.choice(["compare", "compare", "and", "or", "implies", "not", "forall"])
        if depth >= 0 and self.random() < 0.15:
            return self.atom()
        if depth <= 0 or op == "compare":
            return Term(self.choice(COMPARISONS), self.real(max(depth, 1)), self.real(0))
        if op == "forall":
            index, last = self.sample(INTEGERS + INTERNAL, 2)
            return for_each(index, number(self.randint(-1, 1)), last, self.formula(depth - 1))
        return Term(op, *(self.formula(depth - 1) for _ in range(1 if op == "not" else 2)))

    def matrix(self, rows, columns, depth):
        tag = (rows.digest + columns.digest).hex()[::20]
        if depth <= 0:
            name = self.choice("AAB") + tag
            indices = [self.integer(0)] if name.startswith("B") else []
            named = Term("matrix", rows, columns, *indices, value=name)
            diagonal = Term("diag", self.index(), rows, columns, self.real(self.randint(0, 1)))
            leaves = [named, named, diagonal, diagonal, Term("zeros", rows, columns)]
            if rows == columns:
                leaves.append(Term("identity", rows))
            if columns == ONE:
                leaves += [Term("unit", rows, self.integer(0))] * 2
            return self.choice(leaves)

        def part(m=rows, n=columns):
            return self.matrix(m, n, self.randint(0, depth - 1))

        def over(body):
            free = [i for i in INTEGERS + INTERNAL if not i.free <= rows.free | columns.free]
            index = self.choice(free)
            if self.random() < 0.5:
                body = Term(
                    "matrix_add", body, Term("matrix", rows, columns, index, value=f"B{tag}")
                )
            return index, *self.range(), body

        size = self.choice(SIZES)
        builders = {
            "matrix_mul": lambda: (part(n=size), part(m=size)),
            "moment": lambda: (part(n=size), part(columns, size)),
            "matrix_add": lambda: (part(), part()),
            "transpose": lambda: (part(columns, rows),),
            "scale": lambda: (self.real(1), part()),
            "entry_sign": lambda: (part(),),
            "svd_power": lambda: (part(), self.choice(EXPONENTS)),
            "steepest": lambda: (part(), self.norm()),
            "matrix_sum": lambda: over(part()),
        }
        if columns == ONE:
            builders |= dict.fromkeys(("grad", "image", "proj"), lambda: (self.map(rows), part()))
            builders["prox"] = lambda: (self.map(rows), self.real(0), part())
        if rows == columns:
            builders |= {"completion": lambda: (part(n=size),), "sorting": lambda: (part(),)}
            builders |= {"inverse": lambda: (part(),), "matrix_product": lambda: over(part())}
            builders["matrix_root"] = lambda: (self.square(rows),)
            builders["matrix_power"] = lambda: (part(), self.integer(0))
        op = self.choice([*builders, "matrix_mul", "matrix_mul"])
        return Term(op, *builders[op]())

    def term(self):
        match self.choice(["real", "derivative", "derivative", "formula", "matrix"]):
            case "real":
                return self.real(3)
            case "derivative":
                return self.derivative(self.randint(1, 3))
            case "formula":
                return self.formula(2)
        return self.matrix(self.choice(SIZES), self.choice(SIZES), 3)

    def like(self, term):
        """Something that can stand for `term`. Often it has no variable, or is an integer."""
        depth = self.choice([0, 0, 1, 2])
        if term.sort == "map":
            return self.map(*term.point_shape)
        if term.sort == "norm":
            return self.norm()
        if term.shape:
            return self.matrix(*term.shape, depth)
        if term.sort == "integer":
            return self.integer(depth)
        return self.choice([self.real(depth), self.integer(depth), self.choice(NUMBERS)])


def same(left, right):
    if left.sort == "boolean":
        return Term("and", Term("implies", left, right), Term("implies", right, left))
    return eq(left, right)
