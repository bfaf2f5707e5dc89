"""Simulated workers and baselines that drive the real services on a virtual clock."""
