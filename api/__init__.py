"""clinseq turns a patient's notes into one timeline."""
