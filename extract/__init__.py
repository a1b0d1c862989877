"""Specs, prompts, the rules engine and the proof."""
