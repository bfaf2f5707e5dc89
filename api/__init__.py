"""The ways in: REST, pages and the command line."""
