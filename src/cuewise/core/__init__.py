"""Formulas on arrays. They take whole cohorts, and trust their input."""
