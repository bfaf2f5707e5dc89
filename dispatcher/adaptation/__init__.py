"""Fitting Earmark to one lecture: its materials, its language, further drafts and the optional recogniser."""
