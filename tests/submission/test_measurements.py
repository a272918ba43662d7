import pytest

from orchestrator.errors import InputError
from orchestrator.submission.measurements import luck, read_measurements

PLAIN = "size,blocks,latency_s,cpu_utilisation,score\n5000,1,0.5,0.25,55\n5000,2,1.5,0.75,55\n"


def read(tmp_path, content):
    (tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_measurements(tmp_path / "data.csv")


@pytest.mark.parametrize(
    "saved",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n"),
        PLAIN.replace(",", ";").replace(".", ",") + ";;;;\n",
        PLAIN.replace(",", "\t").upper(),
        "Trials of 3 May, lab 2\n\n" + PLAIN.replace("latency_s", "Latency (s)").replace("\n", "\r"),
        PLAIN.replace("0.5", '"0,5"').replace("5000", "5000.0"),
    ],
)
def test_it_reads_the_same_however_it_was_saved(tmp_path, saved):
    data = read(tmp_path, saved)
    assert [column.tolist() for column in data[:5]] == [
        [5000, 5000],
        [1, 2],
        [0.5, 1.5],
        [0.25, 0.75],
        [0, 0],
    ]
    assert data.score == 55


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "fewer than"),
        (PLAIN.replace("score", "node"), "no line names score"),
        (PLAIN.replace("isation", "ization"), "did you mean cpu_utilisation?"),
        (PLAIN.replace("score", "score,nominal_hash").replace("55", "55,9"), "did you mean nominal_hashes?"),
        (PLAIN.replace("score", "score,Size").replace("55", "55,9"), "two columns are named size"),
        (PLAIN.replace(",0.25", ",25").replace(",0.75", ",75"), "percentages"),
        (PLAIN + '5000,1,"1,250",0.2,55', "line 4: '1,250' could hold decimals or thousands"),
        (PLAIN + "#REF!,1,1,0.2,55", "column size, line 4"),
        (PLAIN.encode("utf-16"), "UTF-8"),
        (PLAIN + "5000,1,nan,0.2,55", "column latency_s, line 4"),
        (PLAIN + "5.000,1,1,0.2,55", "no separators"),
        (PLAIN + "5000,0,1,0.2,55", "blocks must"),
        (PLAIN + "5000,1,1,5,0.2,55", "6 cells"),
        (PLAIN + "5000,1,1,0.2,1500", "mixes the scores"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, content)


def test_luck_is_the_time_spent_on_hashes_beyond_those_expected():
    assert luck({"mining_s": 3.0, "hashes": 300, "nominal_hashes": 100}) == pytest.approx(2)
    assert luck({"mining_s": 1.0, "hashes": 100, "nominal_hashes": 300}) == pytest.approx(-2)
    assert luck({"mining_s": None, "hashes": None, "nominal_hashes": 300}) == 0
