"""Derives the lines that are about ranges: sums, products, averages and recursions."""
