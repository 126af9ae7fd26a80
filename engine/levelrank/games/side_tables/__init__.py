"""The small tables beside the games: aliases, fixtures, team lists and team info."""
