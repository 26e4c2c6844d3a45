"""Run, resume, fork, verify, load and interview: the one place that wires everything together."""
