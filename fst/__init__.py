"""Alignment of event sequences: integers and cost arrays in, an alignment out."""
