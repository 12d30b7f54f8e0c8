"""MNIST and Fashion-MNIST, from a verified download or from the user's own files."""

from certiform.verify.experiments.datasets.loading import Dataset, load
from certiform.verify.experiments.datasets.published import MissingDataError

__all__ = ["Dataset", "MissingDataError", "load"]
