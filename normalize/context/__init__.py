"""What a value's surroundings say of it: the document's conventions, its table and its scale."""
