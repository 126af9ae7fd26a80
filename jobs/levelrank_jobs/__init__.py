"""What runs the engine: the command line, job files, the cache and publishing."""
