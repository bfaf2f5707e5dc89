"""The REST interface. `routes` lists its parts, so that a command can import one schema without them all."""
