"""The Clinical TempEval paper's event taggers. docs/taggers.md describes them."""
