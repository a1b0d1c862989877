"""Exports, conflicts, checks, reports, audit, diff and evaluation."""
