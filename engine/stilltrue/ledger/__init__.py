"""What files cannot tell: anchors, verdicts, dismissals, proposals and spend."""
