"""A person in a seat: the player, the questions that it makes of an ask, and the consoles that put them."""
