"""What a document says of all its values: its conventions, its tables and their scales."""
