"""All that makes a verdict, and is trusted. `rules` alone can make a proved fact."""
