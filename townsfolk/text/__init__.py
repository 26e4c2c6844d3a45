"""Plain text as every layer reads it: words, names, times and users' files."""
