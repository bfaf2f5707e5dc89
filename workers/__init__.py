"""The Celery app and its job runners."""
