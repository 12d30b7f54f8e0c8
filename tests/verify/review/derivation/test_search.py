"""Lines of textbook proofs follow, from the premises that they need, and their slips do not."""

# ruff: noqa: E501

import re

import pytest

from certiform import Claim
from certiform.verify.kernel.terms import Term
from certiform.verify.review.derivation.laws.smoothness import as_a_class
from certiform.verify.review.derivation.search import contradictory, derive
from certiform.verify.review.problems import Premise, Problem

SECONDS = 20
KINDS = {
    **dict.fromkeys(("u", "v", "w", "y", "z", "xs"), "vector(n)"),
    **dict.fromkeys(("x", "g", "m", "e"), "vector(n) sequence"),
    **dict.fromkeys(("eta", "delta", "gam", "al"), "sequence"),
    **dict.fromkeys(("k", "K"), "integer"),
    **dict.fromkeys(("f", "h", "F"), "differentiable"),
    "C": "convex_set",
    "A": "matrix(n, n)",
}
DESCENT = "for all t >= 0: x(t + 1) = x(t) - a*grad(f, x(t))"
ONLINE = "for all t >= 1: x(t + 1) = proj(C, x(t) - eta(t)*g(t))"
DISTANCE = "for all t >= 1: delta(t) = norm(x(t) - u)^2"
PL = "for all w: norm(grad(f, w))^2/2 >= mu*(f(w) - fs)"
DIAMETER = "for all w: for all z: implies(w in C and z in C, norm(w - z) <= D)"
MINIMISER = "for all w: f(xs) <= f(w)"
SMOOTH, CONVEX, STRONG = {"f": "smooth(L)"}, {"f": "convex"}, {"f": "strongly_convex(mu)"}

# The line, with [what is right|a slip]; its premises; and kinds other than the usual ones.
LINES = {
    "update": ("norm(x(k + 1) - xs)^2 = norm(x(k) - xs)^2 - [2|1]*a*dot(grad(f, x(k)), x(k) - xs) + a^2*norm(grad(f, x(k)))^2", ["k >= 0", DESCENT], {}),
    "descent": ("f(x(k + 1)) <= f(x(k)) - a*(1 - L*a/[2|4])*norm(grad(f, x(k)))^2", ["k >= 0", DESCENT], SMOOTH),
    "short step": ("-a*(1 - r*L*a/2)*norm(u)^2 <= -a/[2|1]*norm(u)^2", ["a > 0", "L > 0", "r >= 1", "a <= 1/(r*L)"], {}),
    "pl": ("-a/2*(2 - L*a)*norm(grad(f, x(k)))^2 <= -[1|2]*a*mu*(2 - L*a)*(f(x(k)) - fs)", ["L > 0", "a > 0", "a < 2/L", PL], {}),
    "projection": ("delta(k + 1) <= norm(x(k) [-|+] eta(k)*g(k) - u)^2", ["k >= 1", ONLINE, DISTANCE, "u in C"], {}),
    "bounded gradient": ("delta(k) + eta(k)^2*norm(g(k))^2 <= delta(k) + eta(k)^2*G^[2|1]", ["k >= 1", "for all t >= 1: norm(g(t)) <= G"], {}),
    "rearranged": ("dot(g(k), x(k) - u) <= (delta(k) - delta(k + 1))/(2*eta(k)) + eta(k)*G^2/[2|4]", ["k >= 1", "for all t >= 1: eta(t) > 0", "delta(k + 1) <= delta(k) - 2*eta(k)*dot(g(k), x(k) - u) + eta(k)^2*G^2"], {}),
    "strong convexity": ("f(x(k)) - f(u) <= dot(grad(f, x(k)), x(k) - u) - mu/[2|1]*delta(k)", ["k >= 1", DISTANCE], STRONG),
    "growth": ("f(u) - f(xs) >= mu/[2|1]*norm(u - xs)^2", [MINIMISER], STRONG),
    "strongly convex is pl": ("f(u) - f(v) <= norm(grad(f, u))^2/([2|4]*mu)", ["mu > 0"], STRONG),
    "gradient bound": ("norm(grad(f, u))^2 <= [2|1]*L*(f(u) - fs)", ["for all w: f(w) >= fs"], SMOOTH),
    "fermat": ("f(u) - f(xs) <= L/[2|4]*norm(u - xs)^2", [MINIMISER], SMOOTH),
    "cocoercive": ("norm(grad(f, u) - grad(f, v))^2 <= L/[1|2]*dot(grad(f, u) - grad(f, v), u - v)", [], {"f": "smooth_convex(L)"}),
    "lipschitz gradient": ("norm(grad(f, u) - grad(f, v)) <= L/[1|2]*norm(u - v)", [], SMOOTH),
    "two points": ("f(a*u + (1 - a)*v) <= a*f(u) + (1 [-|+] a)*f(v)", ["a >= 0", "a <= 1"], CONVEX),
    "prox": ("h(y) <= h(z) + dot(w - grad(f, u), [y - z|z - y])", ["a > 0", "w = (u - prox(h, a, u - a*grad(f, u)))/a", "y = u - a*w"], {"h": "convex"}),
    "sum of functions": ("F(y) <= F(z) + [a + b|a]", ["for all w: F(w) = f(w) + h(w)", "f(y) <= f(z) + a", "h(y) <= h(z) + b"], {}),
    "lemma": ("f(x(k + 1)) <= f(x(k)) - [1|2]*a*norm(grad(f, x(k)))^2 + L/2*a^2*norm(grad(f, x(k)))^2", ["k >= 0", DESCENT, "for all u: for all w: f(u + w) <= f(u) + dot(grad(f, u), w) + L/2*norm(w)^2"], {}),
    "young": ("dot(u, v) <= norm(u)^2/(2*a) + a/[2|4]*norm(v)^2", ["a > 0"], {}),
    "error feedback": ("norm(u + v)^2 <= (1 + a)*norm(u)^2 + (1 + [1/a|a])*norm(v)^2", ["a > 0"], {}),
    "three terms": ("norm(u + v - w)^2 <= [3|2]*(norm(u)^2 + norm(v)^2 + norm(w)^2)", [], {}),
    "young and bounds": ("norm(u + v)^2 <= [2|1]*a + 2*b", ["norm(u)^2 <= a", "norm(v)^2 <= b"], {}),
    "momentum": ("norm(a*u + (1 - a)*v)^2 <= a*norm(u)^2 + (1 - [a|2*a])*norm(v)^2", ["a >= 0", "a <= 1"], {}),
    "cauchy-schwarz": ("dot(u, v - w) <= G*D/[1|2]", ["norm(u) <= G", "norm(v - w) <= D"], {}),
    "triangle": ("norm(u - w) <= norm(u - v) [+|-] norm(w - v)", [], {}),
    "weight decay": ("norm(x(k + 1)) <= (1 - [a|2*a])*norm(x(k)) + b*norm(g(k))", ["k >= 0", "a <= 1", "b >= 0", "for all t >= 0: x(t + 1) = (1 - a)*x(t) - b*g(t)"], {}),
    "square roots": ("norm(u) <= [a|a^2]*norm(v)", ["a >= 0", "norm(u)^2 <= a^2*norm(v)^2"], {}),
    "holder": ("dot(u, v) <= norm(u, [1|inf])*norm(v, inf)", [], {}),
    "equivalent norms": ("-norm(u, [1|inf])^2/(2*L) <= -norm(u)^2/(2*L)", ["L > 0"], {}),
    "sign step": ("-a*dot(u, sign(u)) + a^2*norm(sign(u), inf)^2 <= -a*norm(u, 1) + a^2/[1|2]", [], {}),
    "quadratic form": ("dot(u, A*u) [>=|<=] 0", ["psd(A)"], {}),
    "estimating sequence": ("u - al(k)*gam(k)/(gam(k) + al(k)*mu)*(u - v) = (gam(k + 1)*u + al(k)*[gam(k)|mu]*v)/(gam(k) + al(k)*mu)", ["k >= 0", "for all t >= 0: gam(t + 1) = (1 - al(t))*gam(t) + al(t)*mu"], {}),
    "solved for a vector": ("g(k) = (x(k) [-|+] x(k + 1))/a", ["k >= 0", "for all t >= 0: x(t + 1) = x(t) - a*g(t)"], {}),
    "implicit step": ("u = (v [-|+] b*w)/(1 + a)", ["(1 + a)*u + b*w = v"], {}),
    "armijo": ("a <= [2|1]*(1 - c)/L", ["a > 0", "L > 0", "c*a*norm(u)^2 <= a*(1 - L*a/2)*norm(u)^2", "norm(u)^2 > 0"], {}),
    "min of steps": ("f(u) - a*(f(v) - fs) <= f(u) - [min|max](b, c)*(f(v) - fs)", ["a >= min(b, c)", "for all w: f(w) >= fs"], {}),
    "polyak step": ("-2*a*(f(u) - fs) + a^2*norm(v)^2 = -[1|2]*(f(u) - fs)^2/norm(v)^2", ["a = (f(u) - fs)/norm(v)^2"], {}),
    "tuned step": ("R^2/(2*a*K) + a*M^2/2 = R*M/[sqrt(K)|K]", ["K >= 1", "R > 0", "M > 0", "a = R/(M*sqrt(K))"], {}),
    "absolute value": ("abs(f(u) - f(v) - dot(grad(f, v), u - v)) <= L/[2|4]*norm(u - v)^2", [], SMOOTH),
    "decay": ("(1 - a*mu)^K*(f(u) - fs) <= exp(-[1|2]*a*mu*K)*(f(u) - fs)", ["K >= 1", "a*mu <= 1", "for all w: f(w) >= fs"], {}),
    "confidence": ("2*H*exp(-2*K*c^2) = [d|2*d]", ["K >= 1", "H >= 1", "d > 0", "d < 1", "c = sqrt(log(2*H/d)/(2*K))"], {}),
    "adagrad": ("norm(u)^2/sqrt(b + norm(u)^2) <= [2|1]*(sqrt(b + norm(u)^2) - sqrt(b))", ["b > 0"], {}),
    "geometric": ("c*(1 - (1 - a*mu)^K)/(a*mu) <= c/([1|2]*a*mu)", ["K >= 1", "c >= 0", "a > 0", "mu > 0", "a*mu <= 1"], {}),
    "nonexpansive": ("norm(proj(C, u) - v) <= norm(u [-|+] v)", ["v in C"], {}),
    "two projections": ("norm(proj(C, u) - proj(C, v))^2 <= norm(u - v)^2/[1|2]", [], {}),
    "inside by its step": ("delta(k + 1) <= D^2/[1|2]", ["k >= 1", ONLINE, DISTANCE, "u in C", DIAMETER], {}),
    "inside at every step": ("delta(k) <= D^2/[1|2]", ["k >= 1", "x(1) in C", ONLINE, DISTANCE, "u in C", DIAMETER], {}),
    "frank-wolfe": ("f(x(k + 1)) <= f(x(k)) + gam(k)*dot(grad(f, x(k)), g(k) - x(k)) + L/[2|4]*gam(k)^2*D^2", ["k >= 0", "for all t >= 0: x(t + 1) = (1 - gam(t))*x(t) + gam(t)*g(t)", "for all t >= 0: x(t) in C and g(t) in C", DIAMETER], SMOOTH),
    "linear oracle": ("dot(grad(f, x(k)), g(k) - x(k)) <= [1|2]*(f(xs) - f(x(k)))", ["k >= 0", "xs in C", "for all t >= 0: for all w: implies(w in C, dot(grad(f, x(t)), g(t)) <= dot(grad(f, x(t)), w))"], CONVEX),
    "heavy ball": ("y - z = -a/(1 [-|+] b)*g(k)", ["k >= 1", "for all t >= 1: x(t + 1) = x(t) - a*g(t) + b*(x(t) - x(t - 1))", "y = x(k + 1) + b/(1 - b)*(x(k + 1) - x(k))", "z = x(k) + b/(1 - b)*(x(k) - x(k - 1))"], {}),
    "nesterov": ("al(k + 1)^2*(f(u) - fs) - al(k)^2*(f(v) - fs) <= [1|2]*c", ["k >= 0", "for all t >= 0: al(t)^2 = al(t + 1)^2 - al(t + 1)", "for all t >= 0: al(t) >= 1", "f(u) - f(v) <= a", "f(u) - fs <= b", "al(k + 1)*((al(k + 1) - 1)*a + b) <= c"], {}),
    "contraction": ("norm(x(k + 1) - xs)^2 <= (1 - [1|3]*a*mu)*norm(x(k) - xs)^2", ["k >= 0", DESCENT, MINIMISER, "a > 0", "a <= 1/L"], {"f": "smooth_strongly_convex(mu, L)"}),
    "coercive": ("dot(grad(f, u) - grad(f, v), u - v) >= [1|2]*mu*L/(mu + L)*norm(u - v)^2 + norm(grad(f, u) - grad(f, v))^2/(mu + L)", [], {"f": "smooth_strongly_convex(mu, L)"}),
    "lipschitz function": ("norm(grad(f, u)) <= G/[1|2]", ["G >= 0", "for all w: for all z: abs(f(w) - f(z)) <= G*norm(w - z)"], CONVEX),
    "infimum": ("inf(c + a/2*norm(w - v)^2, w) >= [1|2]*c", ["a > 0"], {}),
    "least value": ("inf(c + a/2*norm(w - v)^2, w) = [1|2]*c", ["a > 0"], {}),
    "inverse": ("A*(inv(A)*u) = [1|2]*u", ["pd(A)"], {}),
    "rayleigh": ("dot(u, A*u) <= eig(A, [1|n])*norm(u)^2", ["psd(A)"], {}),
    "power of a bound": ("(1 - a*b)^(2*K)*c^2 <= d^([2|1]*K)*c^2", ["K >= 0", "abs(1 - a*b) <= d"], {}),
    "power below exp": ("b*(1 - a*b)^(2*K)*c^2 <= b*exp(-[2|3]*a*K*b)*c^2", ["K >= 1", "b > 0", "0 <= 1 - a*b"], {}),
    "root of a power": ("norm(u) <= a^([1|2]*K)*norm(v)", ["K >= 0", "a >= 0", "norm(u)^2 <= a^(2*K)*norm(v)^2"], {}),
    "ends of a spectrum": ("abs(1 - a*b) <= [max|min](abs(1 - a*mu), abs(1 - a*L))", ["mu <= b", "b <= L"], {}),
    "u exp -u": ("b*exp(-2*a*K*b)*c^2 <= c^2/([2|3]*exp(1)*a*K)", ["K >= 1", "a > 0", "b > 0"], {}),
    "weighted norm": ("L/2*norm(u - v)^2 <= L/([2|4]*a)*norm(u - v, A)^2", ["L > 0", "a > 0", "psd(A - a*I)"], {}),
    "preconditioned step": ("norm(x(k + 1) - x(k), A)^2 = a^[2|1]*norm(g(k), inv(A))^2", ["k >= 0", "for all t >= 0: x(t + 1) = x(t) - a*inv(A)*g(t)"], {}),
    "preconditioner undone": ("g(k) = A*(x(k) [-|+] x(k + 1))/a", ["k >= 0", "b > 0", "psd(A - b*I)", "x(k + 1) = x(k) - a*inv(A)*g(k)"], {}),
    "inverse order": ("psd([1|2]/b*I - inv(A) - [0|2]/b*I)", ["b > 0", "psd(A - b*I)"], {}),
    "constrained minimiser": ("dot(grad(f, xs), u - xs) [>=|<=] 0", ["u in C", "xs in C", "for all w: implies(w in C, f(xs) <= f(w))"], SMOOTH),
    "proximal point": ("h(y) - h(u) <= [1|2]*dot(v - y, y - u)/a", ["a > 0", "for all w: h(y) + norm(y - v)^2/(2*a) <= h(w) + norm(w - v)^2/(2*a)"], {"h": "convex"}),
    "two proxes": ("norm(prox(h, a, u) - prox(h, a, v)) <= norm(u - v)/[1|2]", ["a > 0"], {"h": "convex"}),
    "averages stay inside": ("norm(x(k) - g(k)) <= D/[1|2]", ["k >= 0", "x(0) in C", "for all t >= 0: x(t + 1) = (1 - 2/(t + 2))*x(t) + 2/(t + 2)*g(t)", "for all t >= 0: g(t) in C", DIAMETER], {}),
    "real exponents": ("(b*a^c + a)/(a^c + a) = (b*a^(c - 1) + [1|a])/(a^(c - 1) + 1)", ["a > 0"], {}),
    "enough steps": ("(1 - a/L)^K <= [d|d^2]", ["a > 0", "a < L", "d > 0", "d < 1", "(1 - a/L)^K <= exp(-K*a/L)", "K >= L/a*log(1/d)"], {}),
    "compression": ("norm(v - u)^2 <= (1 - d)*[(1 + a)|1]*norm(y)^2 + (1 - d)*(1 + 1/a)*norm(z)^2", ["a > 0", "d <= 1", "u = y + z", "norm(v - u)^2 <= (1 - d)*norm(u)^2"], {}),
    "smooth in a norm": ("f(u - a*sign(grad(f, u))) <= f(u) - a*norm(grad(f, u), 1) + L/[2|4]*a^2", [], {"f": "smooth(L, inf)"}),
    "normalised step": ("dot(u, u/norm(u)) = norm(u)^[1|2]", [], {}),
    "clipping": ("norm(min(1, c/norm(u))*u) <= c/[1|2]", ["c > 0"], {}),
    "logarithms": ("log(a*(1 + b)/c) = log(a) + log(1 + b) [-|+] log(c)", ["a > 0", "b > 0", "c > 0"], {}),
    "tangent of the log": ("norm(u)^2/(b + norm(u)^2) <= log(b + norm(u)^2) - log([b|2*b])", ["b > 0"], {}),
    "exp of a bound": ("exp(a*dot(u, v)) <= exp(a*G/[1|2])", ["a > 0", "dot(u, v) <= G"], {}),
    "root of a bound": ("sqrt(f(u) - fs) <= sqrt(L/[2|4])*norm(u - xs)", ["L > 0", "f(u) - fs <= L/2*norm(u - xs)^2"], {}),
    "product of bounds": ("(f(u) - fs)^2 <= norm(grad(f, u))^2*D^2/[1|2]", ["f(u) >= fs", "f(u) - fs <= norm(grad(f, u))*norm(u - xs)", "norm(u - xs) <= D"], {}),
    "reciprocals": ("1/delta(k + 1) >= 1/delta(k) + [1|2]*c", ["k >= 0", "c > 0", "for all t >= 0: delta(t) > 0", "delta(k + 1) <= delta(k) - c*delta(k)^2"], {}),
    "schedule": ("1/eta(k + 1) - 1/eta(k) = mu/[1|2]", ["k >= 1", "for all t >= 1: eta(t) = 1/(mu*t)"], {}),
    "falling steps": ("eta(k + 1) <= eta(k)/[1|2]", ["k >= 1", "D > 0", "G > 0", "for all t >= 1: eta(t) = D/(G*sqrt(t))"], {}),
    "power's step": ("(1 - a)*(1 - a)^k*f(u) = (1 - a)^(k + [1|2])*f(u)", ["k >= 0"], {}),
    "least squares": ("x(k + 1) - xs = (x(k) - xs) [-|+] a*A*(x(k) - xs)", ["k >= 0", "A*xs = y", "for all t >= 0: x(t + 1) = x(t) - a*(A*x(t) - y)"], {}),
}  # fmt: skip
IDLE = ["q > 0", "q < 1", "norm(e(0)) <= q", "for all t >= 0: e(t + 1) = q*e(t) + m(t)"]


def problem_of(line, given, kinds):
    names = set(re.findall(r"\w+", " ".join([line, *given])))
    variables = {name: kind for name, kind in (KINDS | kinds).items() if name in names}
    statement = Claim(line, given=given, variables=variables).reading.statement
    formulas = (part for each in statement.hypotheses for part in classes_apart(each))
    return Problem(statement.conclusion, tuple(Premise(each, "claim") for each in formulas))


def classes_apart(formula):
    """A paper says in two phrases that a function is smooth, and that it is convex."""
    if formula.op not in ("smooth_convex", "smooth_strongly_convex"):
        return [formula]
    f, *modulus, bound = formula.args
    return [Term("smooth", f, bound), Term(formula.op.removeprefix("smooth_"), f, *modulus)]


def version(line, which):
    return re.sub(r"\[(.*?)\|(.*?)\]", rf"\{which}", line)


@pytest.mark.parametrize("name", LINES)
def test_a_line_follows_with_no_idle_premise(name):
    line, given, kinds = LINES[name]
    problem = problem_of(version(line, 1), [*IDLE, *given], kinds)
    fact = derive(problem, SECONDS)
    assert fact.formula == problem.goal
    assert not any(name in "qem" for each in fact.assumptions for name, _ in each.free)
    assert not contradictory(sorted(fact.assumptions), SECONDS, fact)


@pytest.mark.parametrize("name", LINES)
def test_its_slip_does_not(name):
    line, given, kinds = LINES[name]
    assert derive(problem_of(version(line, 2), given, kinds), 0.3) is None


@pytest.mark.parametrize(
    ("line", "given", "kinds"),
    [
        ("a <= 0", ["L > 0", "a < 1/L", "a > 2/L"], {}),
        ("c = 2*c", ["c = 1", "c = 2"], {}),
        ("L*a = 2", ["L > 0", "a = 1/L", "a = 2/L"], {}),
        ("b/a*a = b", ["a = 0", "a != 0"], {}),
        ("eta(k) <= -1", ["k >= 1", "for all t >= 1: eta(t) = 1/t", "eta(k) > 1"], {}),
        ("k < 0", ["for all t >= 1: eta(t) > 0", "for all t >= 0: eta(t) = -t"], {}),
        ("norm(u)^2 <= -1", ["for all w: norm(w)^2 <= -1"], {}),
        ("norm(u) < 0", ["norm(u) > 0", "u = v", "u = v + u"], {}),
        ("f(u) < f(v)", ["f(u) < f(v) + dot(grad(f, v), u - v)"], CONVEX),
    ],
)
def test_premises_that_cannot_hold_together_are_found(line, given, kinds):
    problem = problem_of(line, given, kinds)
    formulas = [premise.formula for premise in problem.premises]
    assert contradictory(formulas, SECONDS, derive(problem, SECONDS))


def test_a_denominator_is_granted_only_where_no_premise_gives_it():
    granted, shown = (problem_of("a*b/a = b", given, {}) for given in ([], ["a > 0"]))
    assert [each.op for each in derive(granted, SECONDS).assumptions] == ["ne"]
    assert derive(shown, SECONDS).assumptions == {shown.premises[0].formula}


def test_a_rule_is_not_used_outside_its_range():
    assert (
        derive(problem_of("x(k) = x(k - 1) - a*grad(f, x(k - 1))", ["k >= 0", DESCENT], {}), 1)
        is None
    )


@pytest.mark.parametrize(
    ("left", "right", "kind"),
    [
        ("", "2*L*norm(z - w)", "smooth"),
        (", 1", "L*norm(w - z, inf)", "smooth_in"),
        (", 1", "L*norm(w - z)", None),
        ("", "L*norm(w - z)^2", None),
        ("", "L*norm(w)*norm(w - z)", None),
        ("", "L*norm(w - z) + 1", None),
    ],
)
def test_only_a_lipschitz_gradient_is_read_as_smoothness(left, right, kind):
    bound = f"for all w: for all z: norm(grad(f, w) - grad(f, z){left}) <= {right}"
    found = as_a_class(problem_of("L > 0", [bound], {}).premises[0].formula)
    assert (found and found.args[1].op) == kind
