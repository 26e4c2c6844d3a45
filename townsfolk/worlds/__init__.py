"""The worlds: one folder each, found by name."""
