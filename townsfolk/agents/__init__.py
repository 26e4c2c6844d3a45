"""Players: the generative agent with its two minds, and the simpler ones."""
