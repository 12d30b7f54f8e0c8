"""Terms, statements and points, as text, LaTeX and JSON."""
