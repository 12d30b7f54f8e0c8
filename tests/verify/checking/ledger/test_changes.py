from hypothesis import given
from hypothesis import strategies as st

from certiform.verify.checking.ledger.changes import MAX_REPEATS, changes
from certiform.verify.checking.ledger.entries import Entry


def ledger(uses, changed=()):
    return {
        f"c{at}": Entry(
            "undecided" if at in changed else "proved",
            "proved",
            (),
            (),
            (),
            ("x = x",),
            tuple(f"c{each}" for each in used),
        )
        for at, used in enumerate(uses)
    }


def test_a_change_at_the_head_of_a_chain_lists_each_claim_a_bounded_number_of_times():
    chain = [[at + 1] for at in range(1999)] + [[]]
    found = {each.claim: each for each in changes(ledger(chain), ledger(chain, range(2000)))}
    head = found.pop("c1999")
    assert ({*head.downstream}, head.abridged) == (found.keys(), False)
    assert max(len(each.downstream) for each in found.values()) == MAX_REPEATS
    assert [*found["c500"].lines()][-1].endswith("c498, c499, ...")


NUMBERS = st.integers(0, 29)


@given(st.lists(st.sets(NUMBERS, max_size=3), min_size=30, max_size=30), st.sets(NUMBERS))
def test_a_list_is_whole_or_says_that_it_is_not_and_no_claim_goes_unlisted(uses, changed):
    found = changes(ledger(uses), ledger(uses, changed))
    listed = {name for each in found for name in (each.claim, *each.downstream)}
    for change in found:
        reached = {int(change.claim[1:])}
        for _ in uses:
            reached |= {at for at, used in enumerate(uses) if used & reached}
        whole = {f"c{at}" for at in reached} - {change.claim}
        assert {*change.downstream} <= whole <= listed
        assert ({*change.downstream} != whole) == change.abridged
