import pytest

from orchestrator.errors import InputError
from orchestrator.submission.endpoints import Endpoint, endpoints

NODE = '[[nodes]]\nname = "Pi-1"\nurl = "https://pi-1.lan"\ntoken = "SeCret"\n'


def test_a_file_saved_on_windows_in_other_letter_case(tmp_path):
    text = NODE.replace("url", "URL").replace("nodes", "Nodes").replace("\n", "\r\n")
    (tmp_path / "lab.toml").write_bytes(text.encode("utf-8-sig"))
    assert endpoints(f"{tmp_path}/lab.toml#pi-1") == [Endpoint("https://pi-1.lan", "SeCret")]


@pytest.mark.parametrize(
    ("text", "name", "says"),
    [
        (NODE, "pi1", "did you mean Pi-1?"),
        (NODE.replace("url", "ulr"), "", "did you mean url?"),
        (NODE.replace("nodes", "node"), "", "did you mean nodes?"),
        (NODE.replace("url", "# url"), "", "nodes.0.url: it is missing"),
        (NODE.replace("[[nodes]]", "[nodes]"), "", "double brackets"),
        (NODE.replace('"SeCret"', "SeCret"), "", "Text needs quotes"),
        (NODE + NODE, "", "same name"),
        ("", "", "nodes: it is missing"),
    ],
)
def test_a_slip_is_named_and_the_token_is_not(tmp_path, text, name, says):
    (tmp_path / "lab.toml").write_text(text)
    with pytest.raises(InputError) as error:
        endpoints(f"{tmp_path}/lab.toml#{name}")
    assert says in str(error.value)
    assert "SeCret" not in str(error.value)
