"""The kernel: clock, events, asks, processes, seats and the engine that steps them."""
