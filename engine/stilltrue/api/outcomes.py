"""The part of the public face that records what happened, and tells an agent before its next step."""

from stilltrue.api.opened import Opened


class Outcomes(Opened):
    pass
