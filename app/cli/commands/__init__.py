"""A module for each command, some in groups. Each imports lazily, so that `--help` is quick."""
