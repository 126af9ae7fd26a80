"""Families: how results follow from edges."""
