"""A stack of layers with a loss: predictions, gradients and Hessian-vector products.

Inputs have the sample axis first. Any number of them is worked through in chunks, so memory does
not grow with the batch.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from certiform.verify.experiments.layers import Layer, Shape
from certiform.verify.experiments.losses import Loss
from certiform.verify.optimizers.arrays import Array, namespace, to_host

Parameters = dict[str, Array]
"""`NAME_w` and `NAME_b` for each layer `NAME`."""


class _Trace(NamedTuple):
    """What one layer's forward pass leaves for its derivatives."""

    shape: Shape
    columns: Array
    matrix: Array
    winners: Array | None
    active: Array | None

    def gate(self, values: Array) -> Array:
        """Zero what the ReLU zeroed."""
        return values if self.active is None else values * self.active


@dataclass(frozen=True)
class Network:
    """`frozen` names the layers that get no derivatives."""

    layers: tuple[Layer, ...]
    loss: Loss
    chunk: int = 1024
    frozen: tuple[str, ...] = ()

    def initialize(self, rng: np.random.Generator, dtype: DTypeLike) -> Parameters:
        """PyTorch's default: weights and biases uniform within ±1/√(inputs of a unit)."""
        parameters = {}
        for layer in self.layers:
            bound = 1 / math.sqrt(math.prod(layer.weight_shape[1:]))
            shapes = {"w": layer.weight_shape} | ({"b": (layer.outputs,)} if layer.bias else {})
            for part, shape in shapes.items():
                parameters[f"{layer.name}_{part}"] = rng.uniform(-bound, bound, shape).astype(dtype)
        return parameters

    def logits(self, parameters: Parameters, inputs: Array) -> Array:
        """(samples, outputs)."""
        return np.concatenate(
            [self._forward(parameters, inputs[part]).T for part in self._parts(len(inputs))]
        )

    def evaluate(self, parameters: Parameters, inputs: Array, labels: Array) -> tuple[Array, Array]:
        """Each sample's loss, and whether it is classified correctly. Both are on the host."""
        xp = namespace(inputs)
        losses, correct = xp.empty(len(labels)), xp.empty(len(labels), bool)
        for part in self._parts(len(labels)):
            logits = self._forward(parameters, inputs[part])
            losses[part] = self.loss.values(logits, labels[part])
            correct[part] = self.loss.predict(logits) == labels[part]
        return to_host(losses), to_host(correct)

    def gradient(self, parameters: Parameters, inputs: Array, labels: Array) -> Parameters:
        """The gradient of the mean loss."""
        return self._total(
            lambda part: self._gradient(parameters, inputs[part], labels[part], 1 / len(labels)),
            len(labels),
        )

    def hessian_times(
        self, parameters: Parameters, inputs: Array, labels: Array, direction: Parameters
    ) -> Parameters:
        """The full Hessian of the mean loss times `direction`, which is shaped as the gradient."""
        return self._total(
            lambda part: self._hessian_times(
                parameters, inputs[part], labels[part], direction, 1 / len(labels)
            ),
            len(labels),
        )

    def _parts(self, samples: int) -> Iterator[slice]:
        return (slice(start, start + self.chunk) for start in range(0, samples, self.chunk))

    def _total(self, share: Callable[[slice], Parameters], samples: int) -> Parameters:
        parts = self._parts(samples)
        total = share(next(parts))
        for part in parts:
            for name, array in share(part).items():
                total[name] += array
        return total

    def _forward(
        self, parameters: Parameters, inputs: Array, traces: list[_Trace] | None = None
    ) -> Array:
        """The logits, as (outputs, samples). Fills `traces`, if it is given."""
        values = inputs.transpose(*range(1, inputs.ndim), 0)
        for layer in self.layers:
            shape, columns = values.shape, layer.unfold(values)
            matrix = layer.expand(parameters[f"{layer.name}_w"])
            product = matrix @ columns
            values = layer.pool(product)
            winners = None if traces is None else layer.winners(product, values)
            if layer.bias:
                values += parameters[f"{layer.name}_b"][:, None]
            if layer.relu:
                np.maximum(values, 0, out=values)
            if traces is not None:
                active = values > 0 if layer.relu else None
                traces.append(_Trace(shape, columns, matrix, winners, active))
            values = values.reshape(layer.output_shape(shape))
        return values

    def _named(self, layer: Layer, matrix: Array, upstream: Array) -> Parameters:
        named = {f"{layer.name}_w": layer.contract(matrix)}
        if layer.bias:
            named[f"{layer.name}_b"] = upstream.sum(axis=1)
        return named

    def _gradient(
        self, parameters: Parameters, inputs: Array, labels: Array, weight: float
    ) -> Parameters:
        traces: list[_Trace] = []
        upstream = self.loss.slope(self._forward(parameters, inputs, traces), labels)
        upstream *= weight
        gradient: Parameters = {}
        for layer in reversed(self.layers):
            trace = traces.pop()
            upstream = trace.gate(upstream.reshape(layer.outputs, -1))
            spread = layer.unpool(upstream, trace.winners)
            if layer.name not in self.frozen:
                gradient |= self._named(layer, spread @ trace.columns.T, upstream)
            if traces:
                upstream = layer.fold(trace.matrix.T @ spread, trace.shape)
        return gradient

    def _hessian_times(
        self,
        parameters: Parameters,
        inputs: Array,
        labels: Array,
        direction: Parameters,
        weight: float,
    ) -> Parameters:
        """Pearlmutter's method: differentiate both passes along `direction`. `d_` marks that."""
        traces: list[_Trace] = []
        logits = self._forward(parameters, inputs, traces)
        tangents: list[tuple[Array, Array | None]] = []
        d_values = None
        for layer, trace in zip(self.layers, traces, strict=True):
            moves = layer.name not in self.frozen
            d_matrix = layer.expand(direction[f"{layer.name}_w"]) if moves else 0 * trace.matrix
            d_product, d_columns = d_matrix @ trace.columns, None
            if d_values is not None:
                d_columns = layer.unfold(d_values)
                d_product += trace.matrix @ d_columns
            d_values = layer.pool(d_product, trace.winners)
            if layer.bias and moves:
                d_values += direction[f"{layer.name}_b"][:, None]
            d_values = trace.gate(d_values).reshape(layer.output_shape(trace.shape))
            tangents.append((d_matrix, d_columns))

        assert d_values is not None
        upstream = weight * self.loss.slope(logits, labels)
        d_upstream = weight * self.loss.curvature(logits, d_values)
        result: Parameters = {}
        for layer in reversed(self.layers):
            trace, (d_matrix, d_columns) = traces.pop(), tangents.pop()
            d_gated = trace.gate(d_upstream.reshape(layer.outputs, -1))
            d_spread = layer.unpool(d_gated, trace.winners)
            d_gradient = d_spread @ trace.columns.T
            if d_columns is not None:
                gated = trace.gate(upstream.reshape(layer.outputs, -1))
                spread = layer.unpool(gated, trace.winners)
                d_gradient += spread @ d_columns.T
                upstream = layer.fold(trace.matrix.T @ spread, trace.shape)
                d_upstream = layer.fold(
                    trace.matrix.T @ d_spread + d_matrix.T @ spread, trace.shape
                )
            if layer.name not in self.frozen:
                result |= self._named(layer, d_gradient, d_gated)
        return result
