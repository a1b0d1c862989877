"""Loading a spec from its TOML file, and checking it."""
