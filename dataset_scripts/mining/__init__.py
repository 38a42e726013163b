"""Mining pseudo-labelled pairs from raw text: find a connective, cut out its arguments, label them, and drop it."""
