"""The vending game: a machine each, suppliers, and customers who choose by price and range."""
