"""Points at which a line fails, and the small edits that would make it follow."""
