"""Years of life, a week at a time, after Agentopia (arXiv 2606.07513)."""
