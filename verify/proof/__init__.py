"""The proof kernel, and the tactics that propose steps to it."""
