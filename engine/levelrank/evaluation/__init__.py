"""How good are the forecasts? Each period is forecast from the games before it, and scored."""
