"""Where import and export join the core."""

from plasticity.features import Feature

FEATURE = Feature()
