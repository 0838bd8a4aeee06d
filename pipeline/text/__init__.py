"""Sections, sentences, tokens and their tags."""
