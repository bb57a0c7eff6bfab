"""The Bayesian aid."""
