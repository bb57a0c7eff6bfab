"""The classroom server: routes, store and pages."""
