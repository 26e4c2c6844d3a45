"""The rule mind: answers every question offline, from the text of personas and memories."""
