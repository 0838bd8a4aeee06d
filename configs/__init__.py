"""Default settings, lexicons and the shipped models."""
