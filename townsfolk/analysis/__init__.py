"""What can be read out of a run file: tables, and the spread of news."""
