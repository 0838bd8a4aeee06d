"""Mentions of events, and whether they happened."""
