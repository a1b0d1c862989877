"""Typed facts from business documents, each tied to the words that state it."""
