"""Pools: rivals, shares of first place, and the search for the best entry."""
