"""Where team learnings join the core."""

from plasticity.features import Feature
from plasticity.features.team.following import follow_teams

FEATURE = Feature(after_sweep=follow_teams, feed_queue=follow_teams)
