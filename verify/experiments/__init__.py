"""The papers' experiments in NumPy, or on a GPU in CuPy (`devices`).

Each experiment's module lists the choices that its paper leaves open.

These shortcuts change rounding only, and each is tested against the plain computation:

- Colored-MNIST drops inputs that are always zero, and all but Adam, Signum and Adam-grafted
  Shampoo train in a basis of the inputs' span (`shortcuts`). Neither is done if Shampoo would then
  merge or block the layer differently.
- Shampoo takes a factor's root from the past gradients' Gram matrix while it has under half its
  rank.
- Convolutions under one pooling window share a matrix product (`layers`).
- Full batches are summed in chunks, which bounds memory (`network`).
- `regression` iterates the error in the samples' span.

To add an experiment:

1. Write a `Settings`, a `Training` and an `Experiment`, and list it in `catalogue`. Take all
   randomness from `stream(seed, purpose)`: checkpoints hold only the parameters and the optimiser's
   state. In `move`, send to the device whatever else a step reads.
2. In `figures/experiments/`, write `draw` and `findings`, and list the module in `results.py`.
3. To commit a result, add its title to `published.py` there, and run
   `benchmarks/experiment_gallery.py`.
"""
