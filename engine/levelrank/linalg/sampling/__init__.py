"""Variances without a Cholesky factor, estimated from random draws."""
