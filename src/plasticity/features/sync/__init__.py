"""Internal. A hub and its spokes, which exchange signed files through a synced folder."""
