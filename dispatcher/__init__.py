"""The product: transcripts, planning, storage and use cases, with no web or queue code."""
