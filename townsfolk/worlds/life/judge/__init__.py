"""The judge of long lives."""
