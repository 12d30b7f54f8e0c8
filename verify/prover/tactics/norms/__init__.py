"""Goals with norms other than the Euclidean one, steepest directions and eigenvalues."""
