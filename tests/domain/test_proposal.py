from plasticity.domain.learning import Record
from plasticity.domain.proposal import FileChange, Proposal, Swap


def proposal(change):
    return Proposal(id="a", key="a", kind="grow", source="test", text="A.", changes=(change,))


class Reordered(Record, frozen=True, tag="file"):
    after: str
    before: str
    path: str
    mode: int = 0


ORIGINAL = proposal(FileChange(path="/a", before="1", after="2"))
POSITIONAL = "e592929134729e1837959c25b3eb8045d1d01e3d5e54fd8b34364b55cc8cf2ea"


def test_the_hash_does_not_depend_on_the_order_of_fields():
    assert proposal(Reordered(path="/a", before="1", after="2")).hash == ORIGINAL.hash


def test_the_hash_covers_the_type_and_a_field_added_later():
    assert proposal(Swap(path="/a", old="1", new="2")).hash != ORIGINAL.hash
    assert proposal(Reordered(path="/a", before="1", after="2", mode=7)).hash != ORIGINAL.hash


def test_an_earlier_versions_hash_holds_only_for_what_it_covered():
    assert ORIGINAL.has_hash(POSITIONAL)
    assert not proposal(FileChange(path="/a", before="1", after="3")).has_hash(POSITIONAL)
    wider = proposal(Reordered(path="/a", before="1", after="2", mode=7))
    assert not wider.has_hash(POSITIONAL)
    assert not wider.has_hash("")
