"""What follows from a fit: tables, comparisons, residuals, rank ranges and schedule plans."""
