"""The part of the public face that writes memories."""

from stilltrue.api.opened import Opened


class Writing(Opened):
    pass
