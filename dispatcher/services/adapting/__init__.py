"""Adapting a project's recordings to their materials, their further drafts and the corrections so far."""
