"""What a document says that it is."""
