"""The rare words that recur in transcripts: their spellings, and putting one in place of the others."""
