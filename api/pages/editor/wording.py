"""What workers are told where the requester has written nothing. Plain text, one point to a line."""

DEFAULT_STYLE_GUIDE = """\
Write what was said, even if it is ungrammatical or wrong.
Numbers: digits and words are both right. Leave "15" or "fifteen" as the draft has it.
Fillers: do not add or remove "um", "uh" and stutters.
Spelling: keep the draft's ("honor" or "honour"). Look up a name if that is quick.
Punctuation and capitals: change them only where the meaning is wrong."""

DEFAULT_CONSENT = """\
Your name or ID, your corrections and the time that each one takes are recorded. The requester sees them, \
and uses them to correct the transcripts, to share out the work and to pay for it.
The recordings may be private. Do not copy them or pass them on.
You can stop at any time."""
