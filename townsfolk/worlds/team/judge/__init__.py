"""The team's judge: the task, the bus, the workspace and the patterns."""
