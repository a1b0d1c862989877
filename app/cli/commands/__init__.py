"""A module for each command. Each imports lazily, so that `--help` is quick."""
