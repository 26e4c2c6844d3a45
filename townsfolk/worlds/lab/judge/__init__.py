"""The lab's rules and hidden state."""
