"""Raw documents in, the relations between their sentences out."""
