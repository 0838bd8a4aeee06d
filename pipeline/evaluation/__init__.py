"""Scores of each stage against gold."""
