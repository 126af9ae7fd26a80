"""One short file for each model: its terms and its family. The registry lists them."""
