"""The library of derived facts. Each is proved from the textbook when first cited."""
