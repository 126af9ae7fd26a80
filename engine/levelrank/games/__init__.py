"""Files, frames or a simulation become one validated Games table."""
