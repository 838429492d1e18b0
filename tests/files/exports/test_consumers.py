"""Every export, read by its real consumer, agrees with predict on new rows."""

from functools import cache

import numpy as np
import pytest

import annstudio as ann
from annstudio.core.table import blanks, is_text
from annstudio.files.exports import lowering, workbook
from annstudio.numerics.stages import Average, Logarithm
from annstudio.numerics.transfer import TRANSFERS
from tests.files.exports import consumers
from tests.files.exports.cases import CASES, ROW_CASES, case

pytestmark = pytest.mark.filterwarnings("ignore:No logarithms were taken")

READS = {
    "python": list(CASES),
    "c": list(CASES),
    "octave": list(CASES),
    "libreoffice": list(ROW_CASES),
    "onnx": list(ROW_CASES),
    "by_hand": [name for name in ROW_CASES if name != "pnn hostile labels"],
}


@pytest.fixture(scope="module")
def answers_of(tmp_path_factory):
    @cache
    def answers(consumer):
        cases = {name: case(name) for name in READS[consumer]}
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(workbook, "MOST_ROWS", 15)
            try:
                return getattr(consumers, consumer)(cases, tmp_path_factory.mktemp(consumer))
            except (
                Exception,
                pytest.fail.Exception,
            ) as error:  # Kept, so that a broken batch is not run again for every case.
                return error

    return answers


@pytest.mark.parametrize(("consumer", "name"), [(consumer, name) for consumer in READS for name in READS[consumer]])
def test_the_consumer_agrees_with_predict(answers_of, consumer, name):
    if isinstance(answers := answers_of(consumer), BaseException):
        raise answers
    got, expected = answers[name], case(name).expected
    assert list(got) == list(expected)
    for column, wanted in expected.items():
        # A person who meets an unknown category stops there.
        rows = ~blanks(wanted) if consumer == "by_hand" else np.ones(len(wanted), bool)
        assert (~blanks(wanted)).sum() > len(wanted) / 2
        if is_text(wanted):
            assert np.array([cell or "" for cell in got[column]], object)[rows].tolist() == wanted[rows].tolist()
        else:
            numbers = np.array([np.nan if cell in (None, "") else cell for cell in got[column]], float)
            np.testing.assert_allclose(numbers[rows], wanted[rows], rtol=1e-9, atol=1e-12, err_msg=column)


def test_the_cases_cover_every_kind_and_stage():
    assert set(ann.kinds()) - {case(name).model.network.key for name in CASES} == {
        "hopfield",
        "bam",
        "bsb",
        "boltzmann",
        "tsp",
    }
    assert lowering.TRANSFERS.keys() == TRANSFERS.keys()
    [average] = case("committee").model.stages
    assert isinstance(average, Average) and any(isinstance(member[0], Logarithm) for member in average.members)


def test_the_new_rows_include_one_that_gets_no_answer():
    assert np.isnan(case("grnn").expected["强度"]).tolist() == [row == 4 for row in range(14)]
    assert np.isnan(case("art1").expected["cluster"][-1])
