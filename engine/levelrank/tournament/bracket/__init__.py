"""A knockout's tree, the odds of each round, and picks."""
