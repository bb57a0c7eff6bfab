"""Serving a team exercise: one stored run, which several people share."""
