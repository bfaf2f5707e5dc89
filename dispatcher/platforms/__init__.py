"""Crowdsourcing platforms: how their workers arrive, and how they are sent back."""
