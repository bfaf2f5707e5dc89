"""Holding a draft against its audio: whether the two fit, and where the draft is grossly wrong. No I/O."""
