"""The part of the public face that mines memories from transcripts and documents."""

from stilltrue.api.opened import Opened


class Capturing(Opened):
    pass
