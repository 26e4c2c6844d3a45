"""The lab: a small-group experiment that is written in one TOML file."""
