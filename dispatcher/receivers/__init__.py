"""Sending webhooks to addresses that requesters chose."""
