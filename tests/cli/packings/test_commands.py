import json


def test_count(cli):
    result = cli("packings", "count", "3x3x3", "soma", "--format", "csv", "--verify")
    assert result.stdout == "free,one-sided,fixed\n240,480,11520\n"
    assert "verified" in result.stderr


def test_pieces_are_piped_in_with_their_copies(cli):
    keys = cli("classify", "##", "#/#", "##/#.", "#./##").stdout
    result = cli("packings", "count", "2x5", "--kind", "fixed", "-f", "json", stdin=keys)
    assert json.loads(result.stdout) == [{"fixed": 16}]


def test_infeasibility_reason_is_printed(cli):
    result = cli("packings", "list", "8x8", "pentominoes")
    assert (result.stdout, result.stderr[:35]) == ("", "no packing: the pieces have only 60")


def test_a_listing_is_drawn(cli):
    listing = cli("packings", "list", "4x4", "##", "--copies", "any", "--limit", 5, "-f", "json")
    assert [len(json.loads(line)["pieces"]) for line in listing.stdout.splitlines()] == [8] * 5
    picture = cli("packings", "draw", "--captions", "number", stdin=listing.stdout).stdout
    assert (">5</text>" in picture, ">6</text>" in picture) == (True, False)


def test_invalid_input(cli_error):
    assert "is of hex" in cli_error("packings", "count", "6x10", "tetrahexes")
    assert "no pieces" in cli_error("packings", "count", "6x10")
    assert "no packings" in cli_error("packings", "draw")
    assert "packings draw" in cli_error("packings", "list", "2x1", "##", "-o", "x.svg")
