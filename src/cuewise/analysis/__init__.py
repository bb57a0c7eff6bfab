"""From a log to tidy tables."""
