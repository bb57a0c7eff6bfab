"""The report: its sections, figures and templates."""
