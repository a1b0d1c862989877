"""The words of each language, from CLDR and data/languages, and matching them in text."""
