"""The nightly batch: job file -> units -> cache -> published tables, reports and manifest."""
