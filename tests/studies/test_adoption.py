import pytest

from fraudml.errors import FraudmlError
from fraudml.home import Home
from fraudml.settings import ModelSpec
from fraudml.studies.adoption import write_winner

FOREST = ModelSpec(name="forest", balance="weights", params={"max_depth": 9, "class_weight": 2})
VOTE = ModelSpec(name="soft_vote", members=(FOREST, ModelSpec(name="logistic", params={"C": 1e-5})))
OLD_MODELS = [
    '[model]\nname = "svm"\n[model.params]\nC = 2\n[screening]\nbacktest_years = 3\n',
    'model.name = "svm"\nmodel.params.C = 2\nscreening.backtest_years = 3\n',
    'model = { name = "svm" }\nscreening = { backtest_years = 3, window = 2 }\n',
    '[model]\nname = "svm"\n[screening]\nbacktest_years = 3\n[model.params]\nC = 2\n',
]


@pytest.mark.parametrize("spec", [FOREST, VOTE])
@pytest.mark.parametrize("old", OLD_MODELS)
def test_the_winner_replaces_the_model_and_nothing_else(tmp_path, old, spec):
    home = Home(tmp_path)
    home.settings_file.write_text(f"# 我的设置\nseed = 4\n{old}", encoding="utf-8")
    write_winner(home, spec, "6")
    settings = home.settings()
    assert settings.model == spec
    assert (settings.seed, settings.screening.window, settings.screening.backtest_years) == (
        4,
        6,
        3,
    )
    assert "# 我的设置" in home.settings_file.read_text(encoding="utf-8")


@pytest.mark.parametrize(("window", "expected"), [("all", "all"), (None, "auto")])
def test_it_needs_no_settings_file(tmp_path, window, expected):
    home = Home(tmp_path)
    write_winner(home, FOREST, window)
    assert (home.settings().model, home.settings().screening.window) == (FOREST, expected)


def test_a_file_saved_on_windows_stays_valid(tmp_path):
    home = Home(tmp_path)
    home.settings_file.write_bytes("seed = 4\r\n[screening]\r\nwindow = 2\r\n".encode("utf-8-sig"))
    write_winner(home, FOREST, "6")
    assert (home.settings().seed, home.settings().screening.window) == (4, 6)


def test_a_broken_file_is_left_as_it_is(tmp_path):
    home = Home(tmp_path)
    home.settings_file.write_text("seed = ")
    with pytest.raises(FraudmlError, match=r"fraudml\.toml"):
        write_winner(home, FOREST, "6")
    assert home.settings_file.read_text() == "seed = "
