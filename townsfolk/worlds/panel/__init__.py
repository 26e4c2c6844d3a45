"""A panel: people who only answer surveys."""
