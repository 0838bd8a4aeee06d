"""Patients and their notes, from folders, tables and FHIR."""
