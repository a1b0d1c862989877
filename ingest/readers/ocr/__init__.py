"""Scans and photographs, read by OCR."""

ILLEGIBLE = "OCR could read little of the scan; it may be handwritten, faint or a photograph"
