"""The stages from notes to a timeline, and what is built on them."""
