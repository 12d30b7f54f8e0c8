"""Update rules, each written once."""
