"""Knockout tournaments: brackets, forecasts, odds, picks and pools."""
