"""Note dates, time expressions, and the dates of mentions."""
