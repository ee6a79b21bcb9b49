import pytest

from plasticity.domain.learning import Approved
from plasticity.store import changes, learning_file


@pytest.mark.parametrize(
    "source",
    [
        "---\nwhen: always\n---\nText\n---\nscope: more",
        "\ufeff---\r\nScope: 'aaaaaaaaaaaa'  # here\r\nWhen: always\r\n---\r\nText\r\n",
        "\n---\nscope:\n  aaaaaaaaaaaa\nabsorbed_by: x\nwhen:\n  keywords: [a]\n---\nText",
        "---\n{when: always, scope: aaaaaaaaaaaa}\n---\nText",
    ],
)
@pytest.mark.parametrize("absorbed_by", ["skill:a-b", "agent:Mine #1", ""])
def test_the_amended_file_reads_as_the_amended_learning(source, absorbed_by):
    current = Approved(learning_file.parse("a", source), source, 0, "test", 0.7)
    change = changes.setting(current, scope="global", absorbed_by=absorbed_by)
    assert learning_file.parse("a", change.after) == change.learning
    assert (change.learning.scope, change.learning.absorbed_by) == ("global", absorbed_by)
