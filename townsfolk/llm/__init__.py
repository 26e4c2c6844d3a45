"""The one door to a language model: schemas, repair, retries and budgets."""
