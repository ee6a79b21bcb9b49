"""Internal. Tells planning and review agents what they keep getting wrong."""
