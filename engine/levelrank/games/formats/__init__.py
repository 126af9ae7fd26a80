"""Files and frames become sheets: a header and raw cells, whatever the format."""
