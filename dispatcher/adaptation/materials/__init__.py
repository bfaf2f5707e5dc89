"""Slides, notes and glossaries, as one line of text for each paragraph, bullet, glossary entry or table cell."""

DOCUMENT_SUFFIXES = (".pdf", ".pptx", ".docx", ".txt", ".md", ".csv", ".tsv")
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".gif", ".bmp")
MATERIAL_SUFFIXES = DOCUMENT_SUFFIXES + IMAGE_SUFFIXES
