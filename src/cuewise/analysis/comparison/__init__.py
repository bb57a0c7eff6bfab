"""Tests of differences between conditions, each with an effect size and its interval."""
