"""Where files come from, and which case each belongs to."""
