"""Rainbow tables for unsalted hashes: planning, building and searching them. See docs/tables.md."""
