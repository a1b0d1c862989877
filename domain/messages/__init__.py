"""A message to a model: what it is about, its form on the wire, and the model's limits."""
