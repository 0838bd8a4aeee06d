"""Running stages over a cohort."""
