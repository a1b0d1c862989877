"""Scans and photographs, read by OCR."""
