"""A sheet's columns get their roles, and its rows become games."""
