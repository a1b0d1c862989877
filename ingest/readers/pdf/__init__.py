"""PDF: what a person sees on each page."""
