"""Asking the requester once how a recurring name is written, and writing it so everywhere."""
