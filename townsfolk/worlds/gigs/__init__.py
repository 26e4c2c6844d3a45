"""A market for tasks among agents and people, after Pinchwork, RentAHuman and the Contract Net."""
