"""Tables that a database or a spreadsheet exported."""
