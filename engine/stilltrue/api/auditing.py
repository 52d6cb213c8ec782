"""The part of the public face that audits stores and settles their conflicts."""

from stilltrue.api.opened import Opened


class Auditing(Opened):
    pass
