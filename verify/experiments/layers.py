"""Layers, each as one matrix product between fixed linear maps.

A layer computes `pool(expand(weight) @ unfold(input))`; the network adds the bias and the ReLU.
`fold`, `contract` and `unpool` are the adjoints, which is all that derivatives need. Inside a
network the sample axis comes last, so that patches are copied in long contiguous runs.
"""

import itertools
from dataclasses import dataclass

from certiform.verify.optimizers.arrays import Array, namespace

Shape = tuple[int, ...]


@dataclass(frozen=True)
class Linear:
    """A dense layer on the flattened input."""

    name: str
    inputs: int
    outputs: int
    relu: bool = False
    bias: bool = True

    @property
    def weight_shape(self) -> Shape:
        """(outputs, inputs)."""
        return (self.outputs, self.inputs)

    def output_shape(self, shape: Shape) -> Shape:
        """(outputs, samples)."""
        return (self.outputs, shape[-1])

    def unfold(self, inputs: Array) -> Array:
        """(..., samples) → (inputs, samples)."""
        return inputs.reshape(self.inputs, inputs.shape[-1])

    def fold(self, columns: Array, shape: Shape) -> Array:
        """The adjoint of `unfold`."""
        return columns.reshape(shape)

    def expand(self, weight: Array) -> Array:
        """The weight is its own matrix."""
        return weight

    def contract(self, matrix: Array) -> Array:
        """The adjoint of `expand`."""
        return matrix

    def pool(self, product: Array, winners: Array | None = None) -> Array:
        """There is nothing to pool."""
        return product

    def winners(self, product: Array, pooled: Array) -> Array | None:
        """There is nothing to choose."""
        return None

    def unpool(self, upstream: Array, winners: Array | None) -> Array:
        """The adjoint of `pool`."""
        return upstream


_CORNERS = tuple(itertools.product((0, 1), repeat=2))


def _zeros(shape: Shape, like: Array) -> Array:
    """In the precision of `like`, and on its device."""
    zeros: Array = namespace(like).zeros(shape, like.dtype)
    return zeros


@dataclass(frozen=True)
class ConvPool:
    """A convolution with stride 1, a ReLU and a 2×2 max pool.

    The four convolutions under one pooling window read a single patch of side `kernel` + 1, so
    they are computed together: about a third of the copying, and the pool is a maximum over four
    contiguous arrays. The bias and the ReLU commute with that maximum, and come after it.
    """

    name: str
    inputs: int
    outputs: int
    kernel: int
    padding: int = 0
    relu: bool = True
    bias: bool = True

    @property
    def weight_shape(self) -> Shape:
        """(output channels, input channels, rows, columns)."""
        return (self.outputs, self.inputs, self.kernel, self.kernel)

    def output_side(self, side: int) -> int:
        """The height or width after pooling, which drops an odd last row or column."""
        return (side + 2 * self.padding - self.kernel + 1) // 2

    def output_shape(self, shape: Shape) -> Shape:
        """(channels, rows, columns, samples)."""
        return (self.outputs, self.output_side(shape[1]), self.output_side(shape[2]), shape[3])

    def unfold(self, inputs: Array) -> Array:
        """(channels, rows, columns, samples) → (entries of a patch, windows · samples)."""
        padded, inside = self._padded(inputs.shape, inputs)
        inside[...] = inputs
        _, height, width, samples = self.output_shape(inputs.shape)
        span = self.kernel + 1
        channel, row, column, sample = padded.strides
        # CuPy's `sliding_window_view` would wait for the GPU, to check its arguments there.
        patches: Array = namespace(inputs).lib.stride_tricks.as_strided(
            padded,
            (self.inputs, span, span, height, width, samples),
            (channel, row, column, 2 * row, 2 * column, sample),
        )
        return patches.reshape(self.inputs * span**2, -1)

    def fold(self, columns: Array, shape: Shape) -> Array:
        """The adjoint of `unfold`."""
        padded, inside = self._padded(shape, columns)
        _, height, width, samples = self.output_shape(shape)
        span = self.kernel + 1
        patches = columns.reshape(self.inputs, span, span, height, width, samples)
        for row, column in itertools.product(range(span), repeat=2):
            rows, across = slice(row, row + 2 * height, 2), slice(column, column + 2 * width, 2)
            padded[:, rows, across] += patches[:, row, column]
        return inside

    def expand(self, weight: Array) -> Array:
        """The kernels at each corner of the patch: (4 · output channels, entries of a patch)."""
        size = self.kernel
        matrix = _zeros((4, self.outputs, self.inputs, size + 1, size + 1), weight)
        for corner, (row, column) in zip(matrix, _CORNERS, strict=True):
            corner[..., row : row + size, column : column + size] = weight
        return matrix.reshape(4 * self.outputs, -1)

    def contract(self, matrix: Array) -> Array:
        """The adjoint of `expand`."""
        size = self.kernel
        corners = matrix.reshape(4, self.outputs, self.inputs, size + 1, size + 1)
        weight = _zeros(self.weight_shape, matrix)
        for corner, (row, column) in zip(corners, _CORNERS, strict=True):
            weight += corner[..., row : row + size, column : column + size]
        return weight

    def pool(self, product: Array, winners: Array | None = None) -> Array:
        """The largest of each window's four values, or the one that `winners` marks."""
        corners = product.reshape(4, self.outputs, -1)
        pooled: Array = corners.max(axis=0) if winners is None else (corners * winners).sum(0)
        return pooled

    def winners(self, product: Array, pooled: Array) -> Array | None:
        """A mask of each window's maximum. On a tie, as on a flat background, the first wins."""
        mask: Array = product.reshape(4, self.outputs, -1) == pooled
        taken = mask[0].copy()
        for corner in mask[1:]:
            corner &= ~taken
            taken |= corner
        return mask

    def unpool(self, upstream: Array, winners: Array | None) -> Array:
        """The adjoint of `pool`."""
        assert winners is not None
        spread = winners.astype(upstream.dtype)
        spread *= upstream
        return spread.reshape(4 * self.outputs, -1)

    def _padded(self, shape: Shape, like: Array) -> tuple[Array, Array]:
        """Zeros with a border around `shape`, and the view of what is inside the border."""
        channels, height, width, samples = shape
        edge = self.padding
        padded = _zeros((channels, height + 2 * edge, width + 2 * edge, samples), like)
        return padded, padded[:, edge : edge + height, edge : edge + width]


Layer = Linear | ConvPool
