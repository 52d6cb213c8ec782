"""The part of the public face that proposes upkeep, and reads the log."""

from stilltrue.api.opened import Opened


class Tidying(Opened):
    pass
