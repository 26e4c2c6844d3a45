"""Making a town of any size, and its people from nothing or from a spreadsheet."""
