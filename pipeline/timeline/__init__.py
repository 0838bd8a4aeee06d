"""From aligned sequences to dated, labelled events."""
