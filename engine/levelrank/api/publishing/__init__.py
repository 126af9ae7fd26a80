"""What the batch and the site ask of the engine, beyond the public functions."""
