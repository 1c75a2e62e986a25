"""From blocks of words to sparse vectors: cleaning, vocabulary and weights."""
