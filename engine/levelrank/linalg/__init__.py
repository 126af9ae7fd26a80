"""Sparse linear algebra on networks. Nothing here knows of sport."""
