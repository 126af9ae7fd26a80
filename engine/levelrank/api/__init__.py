"""The public functions. Only this layer starts workers or writes files."""
