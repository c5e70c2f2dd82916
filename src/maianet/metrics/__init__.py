"""Scores of a fused picture against its two sources, one file for each family of metrics."""
