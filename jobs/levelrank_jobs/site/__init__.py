"""Self-contained HTML pages: the rating report, a drawn bracket, or any table."""
