import matplotlib
import pytest
from matplotlib.image import imread

from certiform.figures import style
from certiform.figures.ownership import save
from certiform.verify.errors import InputError


def draw():
    with style.canvas(style.COLUMN_WIDTH, 1.0) as (figure, (axes,)):
        axes.plot([0, 1], [1, 2], **style.line("gd"))
        axes.plot([0, 1], [2, 1], **style.markers("specgd", label="simulated"))
    return figure


def test_each_optimizer_has_its_own_marker_and_shares_a_colour_only_with_its_momentum():
    looks, plain = style.OPTIMIZERS, {"muon": "specgd", "nmd": "ngd", "signum": "signgd"}
    assert len({look.marker for look in looks.values()}) == len(looks)
    assert len({look.color for look in looks.values()}) == len(looks) - len(plain)
    assert all(looks[name].color == looks[other].color for name, other in plain.items())


def test_the_same_figure_gives_the_same_bytes_whatever_the_users_settings(tmp_path):
    first = save(draw(), tmp_path / "a" / "thm3.minority")
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight", "font.size": 30}):
        before = dict(matplotlib.rcParams)
        second = save(draw(), tmp_path / "b" / "thm3.minority")
        assert dict(matplotlib.rcParams) == before
    assert [path.name for path in first] == ["thm3.minority.png", "thm3.minority.pdf"]
    assert [path.read_bytes() for path in first] == [path.read_bytes() for path in second]
    assert b"CreationDate" not in first[1].read_bytes()
    assert imread(first[0]).shape[1] == style.COLUMN_WIDTH * style.STYLE["savefig.dpi"]


def test_an_unknown_kind_is_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="png, pdf, svg"):
        save(draw(), tmp_path / "figure", ("png", "bmp"))
    assert not list(tmp_path.iterdir())
