"""Task files: their schema, their loader and the frozen Task."""
