"""Random slips in the drafts. A link that `follows` must hold in independent models of its draft.

For a long run, set CERTIFORM_SLIPS to the number of edits, and CERTIFORM_SLIPS_SEED to any text.
"""

import json
import os
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from certiform.verify.review.context.paper import read
from certiform.verify.review.derivation.search import derive
from certiform.verify.review.judging import accepted
from certiform.verify.review.statuses import Statuses
from tests.verify.review.oracle import rows
from tests.verify.review.oracle.edits import slipped
from tests.verify.review.oracle.models import DRAFTS

FOLDER = Path(__file__).parents[3] / "benchmarks" / "drafts"
EDITS = int(os.environ.get("CERTIFORM_SLIPS", "28"))
SEED = os.environ.get("CERTIFORM_SLIPS_SEED", "")
SECONDS = 0.25
"""For one link. Most that follow at all do so in this time, and a false one uses it all."""
HARMLESS_EVERY = 3
"""Most edits make a link false. Some are drawn to leave it true, so that enough links follow."""


def draft(name):
    labels = json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    return (FOLDER / f"{name}.tex").read_text("utf-8").split("\n"), labels


def altered(lines, line, text):
    return [*lines[: line - 1], text, *lines[line:]]


def fails(name, lines, line):
    return rows.fails(lines, line, DRAFTS[name].phrases, DRAFTS[name].points(line))


@pytest.mark.parametrize("name", DRAFTS)
def test_the_models_satisfy_every_link_of_the_draft(name):
    lines, labels = draft(name)
    assert [line for line in labels["claims"] if fails(name, lines, line)] == []


@pytest.mark.parametrize("name", DRAFTS)
def test_the_models_refute_the_seeded_slips(name):
    lines, labels = draft(name)
    assert labels["slips"]
    for slip in labels["slips"]:
        line = slip["line"]
        text = lines[line - 1].replace(slip["old"], slip["new"], 1)
        assert fails(name, altered(lines, line, text), line), slip


def random_slip(name, random, is_harmless=False):
    """A draft with one edit, and for each link that it changes, whether that is false."""
    lines, labels = draft(name)
    while True:
        line = random.choice(labels["claims"])
        edited = altered(lines, line, slipped(lines[line - 1], random))
        phrases = DRAFTS[name].phrases
        goes_on = line + 1 in labels["claims"] and not rows.row(lines[line], phrases)[0]
        shares_the_edit = goes_on and (
            rows.row(edited[line - 1], phrases)[2] != rows.row(lines[line - 1], phrases)[2]
        )
        try:
            changed = [line, line + 1] if shares_the_edit else [line]
            is_false = {each: fails(name, edited, each) for each in changed}
        except rows.MeaninglessError:
            continue
        if not (is_harmless and is_false[line]):
            return edited, line, is_false


def premises_if_it_follows(statuses, line):
    """The lines that the product's proof rests on, or None."""
    for entry in statuses.paper.entries:
        if entry.link and entry.at.line == line and statuses.is_claim(entry):
            problem, sources = statuses.premises.posed(entry)
            fact = derive(problem, SECONDS)
            judged = fact and accepted(problem, fact, SECONDS)
            if judged and judged.used is not None:
                return {each.at.line for at in judged.used for each in sources[at]}
    return None


def test_a_link_that_follows_holds_in_every_model(tmp_path):
    random, counts, wrong, names = Random(SEED), Counter(), [], [*DRAFTS]
    for count in range(EDITS):
        name = names[count % len(names)]
        lines, edited, is_false = random_slip(name, random, count % HARMLESS_EVERY == 0)
        (path := tmp_path / f"{name}.tex").write_text("\n".join(lines), "utf-8")
        statuses = Statuses(read(path, None))
        for line in is_false:
            used = premises_if_it_follows(statuses, line)
            counts["false" if is_false[line] else "true", "follows" * (used is not None)] += 1
            # The next link may use the edited one as stated, and is not to blame if that is false.
            is_excused = used and line != edited and edited in used and is_false[edited]
            if used is not None and is_false[line] and not is_excused:
                wrong.append(f"{name}:{line} from {used}, after {edited}: {lines[edited - 1]}")
    print(counts, *wrong, sep="\n")
    assert not wrong
    assert counts["false", ""] >= EDITS / 2
    assert counts["true", "follows"] >= EDITS / 10
