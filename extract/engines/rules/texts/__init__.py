"""Rules for names, codes, choices and yes-or-no answers."""
