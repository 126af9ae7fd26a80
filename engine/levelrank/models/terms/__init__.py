"""Terms: the parts that an edge is made of. Each owns a named block of parameters."""
