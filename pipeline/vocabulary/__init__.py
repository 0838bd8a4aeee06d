"""Terms, concepts, codes and word vectors."""
