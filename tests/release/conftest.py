collect_ignore = ["program", "stored"]
