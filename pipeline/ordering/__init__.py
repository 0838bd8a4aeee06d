"""The order of starts and stops within one note."""
