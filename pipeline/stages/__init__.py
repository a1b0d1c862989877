"""The stages of a run: read, extract, assess, judge and export.

`loop` repeats the middle three until no request is awaited.
"""
