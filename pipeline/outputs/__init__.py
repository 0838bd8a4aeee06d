"""Timelines as text, pages, answers and exports."""
