"""The package's version, which every run records."""

__version__ = "0.2.0"
"""The release of Townsfolk."""
