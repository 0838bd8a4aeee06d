"""Reads folders, tables and FHIR into patients. docs/inputs.md describes what is accepted."""
