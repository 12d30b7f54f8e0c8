"""Real functions, maps and sets in floating point, whose classes are known by their making."""

import numpy as np


class Member:
    """Along each axis of `basis`: one curvature within 1 of 0, another beyond, and a kink at 0.

    The map is the gradient plus a quarter turn, `turn` times as long. The set is a ball or a box.
    """

    def __init__(self, generator, basis, low, high):
        def some(*choices):
            return generator.choice(choices, (len(basis), 1))

        style = generator.choice(["quadratic", "smooth", "smooth", "kinked"])
        self.basis, self.low, self.high = basis, low, high
        self.inner = some(low, high, (low + high) / 2)
        self.is_quadratic, self.is_smooth = style == "quadratic", style != "kinked"
        self.outer = self.inner if self.is_quadratic else some(low, high)
        self.slope = some(0) if self.is_quadratic else some(-1, 0, 0.5)
        self.kink = some(0) if self.is_smooth else some(0.5, 2)
        self.choice = some(-1, 0, 0.5, 1)
        self.turn = generator.choice([0, 0, 1])
        self.radius, self.is_ball = generator.choice([0, 1, 2]), generator.random() < 0.5

    def value(self, x):
        s = self.basis.T @ x
        near = np.clip(s, -1, 1)
        bent = self.outer * s**2 / 2 + (self.inner - self.outer) * near * (s - near / 2)
        return np.sum(bent + self.slope * s + self.kink * abs(s))

    def grad(self, x):
        s = self.basis.T @ x
        bent = self.outer * s + (self.inner - self.outer) * np.clip(s, -1, 1)
        return self.basis @ (bent + self.slope + self.kink * np.where(s, np.sign(s), self.choice))

    def has_prox(self, step):
        return step > 0 and np.all(1 + step * np.minimum(self.inner, self.outer) > 0)

    def prox(self, step, x):
        if not self.has_prox(step):
            return x
        s = self.basis.T @ x - step * self.slope
        s = np.sign(s) * np.maximum(abs(s) - step * self.kink, 0)
        near = np.clip(s / (1 + step * self.inner), -1, 1)
        return self.basis @ (
            (s - step * (self.inner - self.outer) * near) / (1 + step * self.outer)
        )

    def image(self, x):
        quarter = np.zeros((len(x), len(x)))
        if len(x) > 1:
            quarter[0, 1], quarter[1, 0] = 1, -1
        return self.grad(x) + self.turn * quarter @ x

    def proj(self, x):
        if not self.is_ball:
            return self.basis @ np.clip(self.basis.T @ x, -self.radius, self.radius)
        length = np.linalg.norm(x)
        return x if length <= self.radius else x * self.radius / length

    def inside(self, x):
        return np.allclose(self.proj(x), x, rtol=0, atol=1e-12)

    def differentiable(self):
        return self.is_smooth

    def minimiser(self):
        """If it is strongly convex; and otherwise a point that is flat along each bent axis."""
        s = -np.sign(self.slope) * np.maximum(abs(self.slope) - self.kink, 0)
        inner, outer = (np.where(each > 0, each, 1) for each in (self.inner, self.outer))
        return self.basis @ ((s - (inner - outer) * np.clip(s / inner, -1, 1)) / outer)

    def convex_set(self):
        return True

    def convex(self):
        return self.low >= 0

    monotone = convex

    def strongly_convex(self, mu):
        return 0 <= mu <= self.low

    def smooth(self, L):
        return self.is_smooth and L > 0 and max(-self.low, self.high) <= L

    def smooth_convex(self, L):
        return self.convex() and self.smooth(L)

    def smooth_strongly_convex(self, mu, L):
        return self.strongly_convex(mu) and self.smooth(L)

    def quadratic(self, mu, L):
        return self.is_quadratic and self.smooth_strongly_convex(mu, L)

    def lipschitz(self, L):
        return L > 0 and self.is_smooth and max(-self.low, self.high) + self.turn <= L

    def monotone_lipschitz(self, L):
        return self.monotone() and self.lipschitz(L)

    def cocoercive(self, b):
        return b > 0 and not self.turn and self.smooth_convex(1 / b)
