"""Drafts of real sentences. A word that ends in ~ is one that the recogniser doubted."""

import numpy as np

from dispatcher.transcripts.transcript import Transcript

LECTURE = """
Good morning and welcome back. Today we turn to the voyages of {0} and what they meant for trade along the coast.
Most of you will have read the first chapter by now, so I will not go over it again in any detail. The ships left
in the spring of that year with enough food for six months, and nobody at home expected to see them again.
When the storm came, {1} ordered the men to cut down the mast, which almost certainly saved their lives. They spent
the winter on a small island where there was fresh water but very little to eat. It is worth asking why anybody
would take such a risk, and the answer is that the money was very good. A single journey could make a man rich for
the rest of his life. In the letters that {2} wrote to his brother we can see how much he worried about the cost.
We will come back to those letters next week, when we look at how the {3} was divided among the families.
"""


def spoken(text, name="talk"):
    words = text.split()
    start = np.cumsum([0.06 * len(word) + 0.1 for word in words])
    confidence = np.array([0.3 if word.endswith("~") else 0.99 for word in words])
    bare = [word.removesuffix("~") for word in words]
    return Transcript(name, bare, np.r_[0, start[:-1]], start - 0.01, confidence, np.full(len(words), -1, np.int32), [])
