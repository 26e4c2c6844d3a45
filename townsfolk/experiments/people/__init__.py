"""Setting agents beside real people."""
