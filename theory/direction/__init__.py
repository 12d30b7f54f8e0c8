"""Wu, Zou, Braverman and Gu, Direction Matters."""
