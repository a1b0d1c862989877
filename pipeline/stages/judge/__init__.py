"""The fourth stage: a model is asked about whole cases."""
