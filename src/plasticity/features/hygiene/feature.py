"""Where hygiene joins the core."""

from plasticity.features import Feature, WeeklyStage, lazily

FEATURE = Feature(
    weekly=[
        WeeklyStage("Promote", 40, lazily("hygiene.promote:promote")),
        WeeklyStage("Dream", 50, lazily("hygiene.dream:dream")),
    ]
)
