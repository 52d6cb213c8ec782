"""The part of the public face that tests recall and tunes it."""

from stilltrue.api.opened import Opened


class Tuning(Opened):
    pass
