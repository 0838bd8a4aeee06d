"""A reviewer's corrections: what they say, where they are kept, and how they bind the aligner."""
