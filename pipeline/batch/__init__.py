"""Runs the stages over many patients. docs/running.md describes what a run guarantees."""
