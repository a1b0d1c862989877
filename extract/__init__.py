"""A document and a spec to findings: engines point at words, and the proof reads them."""
