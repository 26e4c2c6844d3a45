"""Markets: vending machines, and repeated pricing with a known answer."""
