"""A module for each command or group. Each imports lazily, so that `--help` is quick."""
