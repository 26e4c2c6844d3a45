"""The memory stream, retrieval from it, and the embedders behind that."""
