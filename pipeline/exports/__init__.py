"""Timelines and mentions in the formats of other tools."""
