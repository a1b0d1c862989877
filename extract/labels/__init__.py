"""Finding a field's labels in text. The proof and the engines share it."""
