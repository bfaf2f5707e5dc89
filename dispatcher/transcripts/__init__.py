"""Drafts, the formats they come in and go out in, and changes to them."""
