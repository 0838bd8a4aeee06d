"""Questions put to finished timelines."""
