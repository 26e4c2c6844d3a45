"""Maps that were made in the Tiled editor."""
