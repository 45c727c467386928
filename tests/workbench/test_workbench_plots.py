import pytest

import derive
from derive.cli.main import main


@pytest.mark.parametrize(
    ("figure", "suffix", "mark"),
    [("concentration", "png", b"PNG"), ("bounds", "svg", b"<svg"), ("modes", "pdf", b"%PDF")],
)
def test_a_figure_is_written_as_its_file_is_named(figure, suffix, mark, tmp_path):
    path = tmp_path / f"figure.{suffix}"
    with pytest.raises(SystemExit) as stop:
        main(["plot", figure, "-o", str(path)])
    assert stop.value.code == 0
    assert mark in path.read_bytes()[:400]


def test_the_legend_gives_the_certified_sizes():
    labels = derive.plot("bounds").axes[0].get_legend_handles_labels()[1]
    assert labels[1:3] == ["Chebyshev: n = 10,000", "Hoeffding: n = 1,060"]


def test_values_out_of_range_are_refused():
    with pytest.raises(derive.InputError, match="0 < p < 1"):
        derive.plot("bounds", p=2)
