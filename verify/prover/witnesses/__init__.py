"""The search for counterexamples and examples. It proposes points, and the kernel judges them."""
