"""Whom and what to believe. Arrays in, arrays out, no I/O."""
