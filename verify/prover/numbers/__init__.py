"""Terms as polynomials, rational functions and balls, and points to evaluate them at."""
