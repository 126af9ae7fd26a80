"""Standings under a league's rules, and projections of how its season will end."""
