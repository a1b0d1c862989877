"""Erasing a case, holding it, and letting it in again."""
