"""The search for counterexamples. Each method proposes points, and the kernel judges them."""
