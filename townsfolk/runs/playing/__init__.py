"""A person in a seat: at the terminal, in the viewer, or by voice."""
