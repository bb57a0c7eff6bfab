"""Simulated participants, and power studies on them."""
