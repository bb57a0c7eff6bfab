"""One participant's way through a task."""
