"""A town's map: what it holds, how it is drawn as text, and the ways through it."""
