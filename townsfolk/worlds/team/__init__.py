"""Teams of agents at a task that code scores, organised by one of many patterns."""
