"""Runs of the drafts' algorithms that satisfy their hypotheses, many of them tightly.

Each draft has its phrases, which rewrite its own notation as that of `rows`, and the points for
each part of it, by the part's last line. A run goes on past the horizon, so that a row with a
shifted index still has a value.
"""

from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from tests.verify.review.oracle.rows import UndefinedError, dot, norm, transposed, value

STEPS = 6
NUMBERED_ABOVE = r"\^(\{[^{}]*\}|\w)"


class Draft(NamedTuple):
    phrases: list
    parts: dict

    def points(self, line):
        return _listed(self.parts[min(last for last in self.parts if last >= line)])


@cache
def _listed(part):
    return [*part()]


class Tree:
    """One uniform draw a step, from step `first`. An outcome lists all the draws."""

    def __init__(self, first=0, branches=2):
        self.first, self.branches = first, branches
        self.outcomes = np.array([*product(range(branches), repeat=STEPS)])

    def draw(self, step):
        return self.outcomes[:, step - self.first, None, None]

    def sign(self, step):
        return 2.0 * self.draw(step) - 1

    def mean(self, x, step=None):
        """Given the draws before that step."""
        if step is not None and step < self.first:
            raise UndefinedError
        if len(x) == 1:
            return x
        known = 0 if step is None else min(step - self.first, STEPS)
        blocks = x.reshape(self.branches**known, -1, *x.shape[1:])
        return blocks.mean(axis=1).repeat(blocks.shape[1], axis=0)


def quadratic(curvatures, centre=(0, 0), least=0.0):
    h, c = value(curvatures), value(centre)
    return (lambda x: dot(x - c, h * (x - c)) / 2 + least), (lambda x: h * (x - c))


def wavy():
    """Karimi, Nutini and Schmidt's x² + 3 sin² x: not convex, with L = 8 and PL constant 1/32."""
    return (
        lambda x: (x**2 + 3 * np.sin(x) ** 2).sum(axis=1, keepdims=True),
        lambda x: 2 * x + 3 * np.sin(2 * x),
    )


def sgd_pl(is_long):
    tree = Tree()
    functions = [
        (*quadratic((mu, L), least=least), mu, L, least)
        for mu, L, least in ((3, 3, 0), (0.1, 0.4, -5), (1, 5, 2))
    ]
    noises = [(1, 0, 0), (2, 0, 1), (1, 3, 1), (3, 0.4, 1), (2, 2, 0)]
    starts = [(0, 0), (2, 0), (0, -3), (1.4, 0.3)]
    shares = (1.05, 1.9) if is_long else (1, 0.2)
    for (f, grad, mu, L, least), (rho, sigma, used), start, share in product(
        [*functions, (*wavy(), 1 / 32, 8, 0)], noises[::3] if is_long else noises, starts, shares
    ):
        alpha, w, g = share / (L if is_long else rho * L), {0: value(start)}, {}
        for k in range(STEPS):
            spread = np.sqrt((rho - 1) * norm(grad(w[k])) ** 2 + sigma**2)
            g[k] = grad(w[k]) + (0 if is_long else used * tree.sign(k) * spread * value((0, 1)))
            w[k + 1] = w[k] - alpha * g[k]
        names = {"f": f, r"\grad": grad, "w": w, "g": g, "L": L, "e": np.e, "tree": tree}
        names |= {r"\mu": mu, r"\alpha": alpha, r"\rho": rho, r"\sigma": sigma, r"\least": least}
        names[r"\delta"] = {k: tree.mean(f(w[k])) - least for k in w}
        yield from (names | {"k": k, "K": K} for k, K in ((0, 1), (2, 4)))


def ogd_regret(schedule):
    random, rounds = np.random.default_rng(0), range(1, 13)
    for D, size, curvature, is_steady, start in product(
        (0.5, 6), (0.3, 4), (0.2, 3) if schedule == "strong" else (0, 1), (True, False), (1, 0, -1)
    ):
        angles = {t: 0 if is_steady else random.uniform(0, 2 * np.pi) for t in rounds}
        slopes = {t: size * value((np.cos(a), np.sin(a))) for t, a in angles.items()}
        G, u = size + curvature * D / 2, value((-D / 2, 0))
        x, gradients, eta = {1: value((start * D / 2, 0))}, {}, {}
        for t in rounds:
            if schedule == "any":
                eta[t] = random.choice((0.01, 0.3, 5))
            else:
                eta[t] = 1 / (curvature * t) if schedule == "strong" else D / (G * np.sqrt(t))
            gradients[t] = slopes[t] + curvature * x[t]
            free = x[t] - eta[t] * gradients[t]
            x[t + 1] = free / np.maximum(1, norm(free) / (D / 2))

        def cost(t, y, slopes=slopes, curvature=curvature):
            return dot(slopes[t], y) + curvature / 2 * dot(y, y)

        def regret(T, y, x=x, cost=cost):
            return sum(cost(t, x[t]) - cost(t, y) for t in range(1, T + 1))

        names = {"D": D, "G": G, r"\x": x, r"\uu": u, r"\nabla": gradients, r"\eta": eta}
        names |= {r"\delta": {t: norm(x[t] - u) ** 2 for t in x}, r"\alpha": curvature}
        names["f"] = {t: partial(cost, t) for t in rounds}
        names[r"\regret"] = {t: partial(regret, t) for t in rounds}
        yield from (names | {"t": t, "T": T} for t, T in ((1, 1), (2, 2), (5, 10)))


def prox_gradient():
    def shrunk(x, by):
        return np.sign(x) * np.maximum(abs(x) - by, 0)

    def lasso(curvatures, weight, share, start, other):
        centre, L = (1, -2), max(curvatures)
        (f, grad), t = quadratic(curvatures, centre, least=-1), share / L

        def h(x):
            return weight * norm(x, 1)

        def G(x):
            return (x - shrunk(x - t * grad(x), t * weight)) / t

        x, best = {0: value(start)}, shrunk(value(centre), weight / value(curvatures))
        for k in range(STEPS):
            x[k + 1] = x[k] - t * G(x[k])
        names = {"f": f, "h": h, "F": lambda y: f(y) + h(y), r"\grad": grad, "G": G, "L": L, "t": t}
        names |= {r"\iterate": x, r"\best": best, r"\least": f(best) + h(best), "x": x[0]}
        names |= {r"\next": x[1], "z": {"near": x[1], "same": x[0], "best": best}[other]}
        return [names | {"k": k, "K": K} for k, K in ((0, 1), (2, 4))]

    curvatures, starts = ((4, 4), (0.3, 0.01)), ((5, -2), (1, 9), (-0.1, 0.2))
    for case in product(curvatures, (0, 1), (1, 0.3), starts, ("near", "same", "best")):
        yield from lasso(*case)


def psgd_convex(is_tuned):
    tree, edge = Tree(first=1), 4

    def project(x):
        return np.clip(x, -edge, edge)

    def kinked(slope, centre):
        c, on = value(centre), value((1, 0))
        return (lambda x: slope * norm(on * (x - c), 1)), (lambda x: slope * on * np.sign(x - c))

    losses = [(*kinked(3, (0, 0)), 3, (0, 0)), (*kinked(0.2, (9, 0)), 0.2, (9, 0))]
    losses += [(*kinked(0.1, (1, 0)), 2, (1, 0)), (*quadratic((1, 0.5), (1, 1)), 6, (1, 1))]
    for (loss, slope, M, centre), used, start, step, N in product(
        losses, (0, 1), ((3, 0), (0.3, 0), (-4, 2)), (None,) if is_tuned else (0.02, 1.5), (1, 4)
    ):
        best, theta, g, s = project(value(centre)), {1: value(start)}, {}, {}
        R = norm(theta[1] - best).item()
        alpha = R / (M * np.sqrt(N)) if is_tuned else step
        for k in range(1, STEPS + 1):
            s[k] = slope(theta[k])
            spread = np.sqrt(np.maximum(M**2 - norm(s[k]) ** 2, 0))
            g[k] = s[k] + used * tree.sign(k) * spread * value((0.6, 0.8))
            theta[k + 1] = project(theta[k] - alpha * g[k])
        u = 3 * theta[1] + value((0, 1))
        names = {r"\ell": loss, r"\theta": theta, "g": g, "s": s, r"\opt": best, "tree": tree}
        names |= {"M": M, "R": R, "N": N, r"\alpha": alpha, "u": u, "q": project(u), "v": best}
        names["d"] = {k: norm(theta[k] - best) ** 2 for k in theta}
        names[r"\average"] = {N: sum(theta[k] for k in range(1, N + 1)) / N}
        yield from (names | {"k": k} for k in {1, (N + 2) // 2})


def sign_descent(schedule):
    hessians = [((3, 0), (0, 0)), ((0.1, 0), (0, 0.1)), ((1, 1), (1, 1)), ((2, 1), (1, 5))]
    for hessian, start, step, least in product(
        hessians, ((0, 0), (4, 0), (3, 3), (0.1, -1)), (0.05, 3), (-2, 1)
    ):
        H, eigenvalues = np.array([hessian], float), np.linalg.eigvalsh(hessian)
        L, x, g, delta = H.sum(), {0: value(start)}, {}, {}
        for n in range(STEPS):
            g[n] = H @ x[n]
            steps = {"any": step * (n % 3), "constant": step, "exact": norm(g[n], 1) / L}
            delta[n] = steps[schedule]
            x[n + 1] = x[n] - delta[n] * np.sign(g[n])

        def phi(y, H=H, least=least):
            return dot(y, H @ y) / 2 + least

        names = {r"\phi": phi, r"\grad": partial(np.matmul, H), r"\sgn": np.sign, r"\least": least}
        names |= {r"\iterate": x, "g": g, r"\delta": delta, r"\step": step, r"\Linf": L, "d": 2}
        names |= {r"\mu": eigenvalues[eigenvalues > 1e-9].min(), "x": x[0]}
        names |= {"e": {n: phi(x[n]) - least for n in x}, "h": step * value((1, max(least, 0)))}
        yield from (names | {"n": n, "N": N} for n, N in ((0, 1), (1, 2), (2, 4)))


def svrg_variance(is_short):
    tree = Tree()

    def epoch(curvatures, centres, start, share, m):
        fs, grads = zip(*map(quadratic, curvatures, centres), strict=True)
        h, L, snapshot = np.array(curvatures), np.max(curvatures), value(start)
        best, eta = value((h * centres).sum(axis=0) / h.sum(axis=0)), share / (2 * L)

        def P(x):
            return (fs[0](x) + fs[1](x)) / 2

        def full(x):
            return (grads[0](x) + grads[1](x)) / 2

        def sampled(t, x):
            return np.where(tree.draw(t), grads[1](x), grads[0](x))

        w, v, a, b = {0: snapshot}, {}, {}, {}
        for t in range(STEPS):
            a[t], b[t] = (sampled(t, x) - sampled(t, best) for x in (w[t], snapshot))
            v[t] = sampled(t, w[t]) - sampled(t, snapshot) + full(snapshot)
            w[t + 1] = w[t] - eta * v[t]
        names = {"f": dict(enumerate(fs, 1)), r"\grad": dict(enumerate(grads, 1)), "tree": tree}
        names |= {"P": P, r"\full": full, "D": lambda x: P(x) - P(best), "L": L, r"\eta": eta}
        names |= {r"\mu": h.mean(axis=0).min(), "w": w, "v": v, "a": a, "b": b, "m": m, "n": 2}
        names |= {r"\tw": snapshot, r"\any": snapshot, r"\best": best}
        names[r"\output"] = sum(w[t] for t in range(m)) / m
        return [names | {"t": t, "i": i} for t, i in ((0, 1), (m - 1, 2))]

    curvatures = [((3, 3), (3, 3)), ((0.1, 0.1), (0.1, 0.1)), ((2, 0), (0, 2)), ((1, 4), (0.2, 1))]
    centres, shares = [((0, 0), (0, 0)), ((1, -1), (-2, 3))], (0.1, 0.9 if is_short else 5)
    for case in product(curvatures, centres, ((4, 0), (0.1, 0.3)), shares, (1, 4)):
        yield from epoch(*case)


def least_squares_gd(schedule):
    random, n = np.random.default_rng(0), 4
    spectra = [(3, 2, 1), (0.5, 0.5), (0.4, 0.01), (9, 1.5, 1)]
    for spectrum, share, start in product(spectra, (1, 0.5, 0.1), ("first", "last", "all")):
        p = len(spectrum)
        U, V = (np.linalg.qr(random.normal(size=(rows, p)))[0] for rows in (n, p))
        X, y = (np.sqrt(n) * U * np.sqrt(spectrum) @ V.T)[None], value(random.normal(size=n))
        S = transposed(X) @ X / n
        best = np.linalg.solve(S, transposed(X) @ y / n)
        steps = {"any": 3 * share, "short": share, "optimal": 2 / (1 + spectrum[-1] / spectrum[0])}
        s = steps[schedule] / spectrum[0]
        c = {"first": np.eye(p)[0], "last": np.eye(p)[-1] / 5, "all": np.arange(p) + 2.0}[start]
        beta = {0: best + value(V @ c)}
        for t in range(STEPS):
            beta[t + 1] = beta[t] + s / n * transposed(X) @ (y - X @ beta[t])
        names = {r"\beta": beta, r"\hbeta": best, "S": S, "s": s, "p": p, "e": np.e}
        names |= {"I": {p: np.eye(p)[None]}, r"\kappa": spectrum[0] / spectrum[-1]}
        names |= {r"\lambda": dict(enumerate(spectrum, 1)), "c": dict(enumerate(c, 1))}
        names["v"] = dict(enumerate(map(value, V.T), 1))
        names["Q"] = lambda b, X=X, y=y: norm(y - X @ b) ** 2 / (2 * n)
        yield from (names | {"t": t} for t in ((1, 2, 4) if schedule == "short" else (0, 1, 3)))


def parts(model, cases):
    return {last: partial(model, case) for last, case in cases.items()}


DRAFTS = {
    "sgd_pl": Draft(
        [
            (r"\\wkp", "w_{k+1}"),
            (r"\\wk", "w_{k}"),
            (r"\^\{\((.*?)\)\}", r"_{\1}"),
            (r"\\half", r"\\frac12"),
            (r"\\nabla f", r"\\grad"),
            (r"f_\*", r"\\least "),
            (r"\\Ex", r"\\E"),
            (r"\^T", r"\\transposed "),
        ],
        parts(sgd_pl, {50: False, 66: True, 87: False}),
    ),
    "ogd_regret": Draft(
        [(r"\^\\top", r"\\transposed ")],
        parts(ogd_regret, {40: "any", 57: "root", 77: "strong"}),
    ),
    "prox_gradient": Draft(
        [
            (r"x\^\+", r"\\next "),
            (r"x\^\\star", r"\\best "),
            (r"F\^\\star", r"\\least "),
            ("x" + NUMBERED_ABOVE, r"\\iterate_\1"),
            (r"\\nabla f", r"\\grad"),
            ("G_t", "G"),
            (r"\^T", r"\\transposed "),
        ],
        {78: prox_gradient},
    ),
    "psgd_convex": Draft(
        [
            (r"\\bar\\theta" + NUMBERED_ABOVE, r"\\average_\1"),
            (r"(\\theta|g|s)" + NUMBERED_ABOVE, r"\1_\2"),
            (r"\\norm(\{(?:[^{}]|\{[^{}]*\})*\})", r"\\lVert\1\\rVert"),
            (r"\\inner" + 2 * r"(\{(?:[^{}]|\{[^{}]*\})*\})", r"\\langle\1,\2\\rangle "),
            (r"\\EE", r"\\E"),
        ],
        parts(psgd_convex, {88: False, 94: True}),
    ),
    "sign_descent": Draft(
        [
            (r"\\int_0\^1(.*)\\dd s", r"\\integral{\1}"),
            (r"\\phi_\{\\min\}", r"\\least "),
            (r"\\nabla\\phi", r"\\grad"),
            (r"\\delta(?!_)", r"\\step "),
            ("x" + NUMBERED_ABOVE, r"\\iterate_\1"),
            ("g" + NUMBERED_ABOVE, r"g_\1"),
        ],
        parts(sign_descent, {47: "any", 63: "constant", 83: "exact", 94: "any"}),
    ),
    "svrg_variance": Draft(
        [
            (r"\\avgn", r"\\frac1n\\sum_{i=1}^n"),
            (r"\|\|", r"\\|"),
            (r"\\tw\^\+", r"\\output "),
            (r"w_\*", r"\\best "),
            (r"(?<!\\t)w(?!_)", r"\\any "),
            (r"\\nabla f", r"\\grad"),
            (r"\\nabla P", r"\\full"),
        ],
        parts(svrg_variance, {68: False, 91: True}),
    ),
    "least_squares_gd": Draft(
        [
            (r"\\bit", r"\\beta_"),
            (r"\^\\T", r"\\transposed "),
            (r"_\{(\w) \\leq j \\leq (.*?)\}", r"_{j=\1}^{\2}"),
            (r"\\max \\\{(.*),(.*)\\\}", r"\\larger{\1}{\2}"),
            (r"\\min \\\{(.*),(.*)\\\}", r"\\smaller{\1}{\2}"),
        ],
        parts(least_squares_gd, {36: "any", 58: "optimal", 79: "short"}),
    ),
}
