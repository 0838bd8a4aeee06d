"""Readers of labelled notes."""
