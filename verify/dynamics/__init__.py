"""NumPy simulations that never see a closed form."""
