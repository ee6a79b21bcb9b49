import pytest

from plasticity.features.skills import prose
from plasticity.features.skills.clusters import Pool


@pytest.mark.parametrize(
    ("texts", "title", "use"),
    [
        (
            [
                "Remove a feature flag within two releases.",
                "Give each feature toggle and each rollout flag an owner.",
                "When you add a rollout flag, default it to off.",
                "Test both sides of a rollout flag.",
            ],
            "Rollout flag conventions",
            "Use when you add a rollout flag, or when a task touches on rollout flag",
        ),
        (
            [
                "When upgrading a dependency (even a patch): read its changelog first.",
                "When upgrading the toolchain, pin the version that you upgraded to.",
                "When upgrading a dependency for security: say which advisory it closes.",
            ],
            "Upgrading a dependency",
            "Use when upgrading a dependency, or when upgrading the toolchain.",
        ),
    ],
)
def test_a_title_is_a_phrase_that_the_members_wrote(machine, texts, title, use):
    for number, text in enumerate(texts):
        machine.write(f"rule-{number}", "domain: release\nwhen: {keywords: [ship]}", text)
    machine.approve()
    (cluster,) = Pool(machine.store).clusters(3, set())
    words = prose.plain(cluster)
    assert words.title == title
    assert use in words.description
