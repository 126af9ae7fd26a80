"""Who is who, what stands twice, and what was never a game."""
