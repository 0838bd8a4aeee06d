"""Whether two mentions are one event, and which comes first."""
