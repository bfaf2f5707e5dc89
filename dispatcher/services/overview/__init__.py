"""Read-only queries behind the dashboard. Each makes the same number of them however large the project."""
