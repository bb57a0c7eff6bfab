"""The log's columns; reading other tools' files; writing tables."""
