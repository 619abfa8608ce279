import re
from pathlib import Path

import pytest

from fraudml.errors import FraudmlError
from fraudml.settings import Settings
from fraudml.settings.base import Section
from fraudml.settings.file import load_settings

ROOT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "fraudml.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "fraudml.toml")

    return load


def test_no_file_and_an_empty_one_give_the_defaults(tmp_path, load):
    assert load_settings(tmp_path / "absent.toml") == load("") == Settings()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_as_editors_save_it(load, encoding, newline):
    text = '# 每周重新训练\nseed = 3\n[labels]\nfraud_types = ["虚构利润"]\n'
    settings = load(text.replace("\n", newline), encoding)
    assert (settings.seed, settings.labels.fraud_types) == (3, ("虚构利润",))


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[csmar]\nlagg = 2", "no setting `csmar.lagg`. Did you mean `csmar.lag`?"),
        ("[CSMAR]\nlag = 2", "Did you mean `csmar`?"),
        ("[screening]\nbacktest-years = 2", "Did you mean `screening.backtest_years`?"),
        ("language = 'zh'", "Did you mean `report.language`?"),
        ("[model]\nseed = 1", "Did you mean `seed`?"),
        ("[[model.members]]\nnme = 'svm'", "Did you mean `model.members.name`?"),
        ("[report]\nzzz = 1", "Those known there are: language"),
        ("[csmar]\nlag = 9", "`csmar.lag` cannot be 9. Expected: less than or equal to 3."),
        ("[screening]\nwindow = 'long'", "; or 'auto' or 'all'."),
        ("[labels]\nfraud_types = 'P2501'", "Expected: a list in square brackets."),
        ("[tej]\ncoverage = [2001]", "`tej.coverage` cannot be [2001]. Expected: a longer list."),
        ("[labels]\npreset = 'wide'", "`labels.preset`: 'wide' is not a preset; choose from broad"),
        ("model = 'forest'", "Expected: a section"),
        ("seed = 1\n[model]\nname = “forest”", "(at line 3, column 8)\n  name = “forest”"),
    ],
)
def test_mistakes_name_the_file_the_setting_and_the_remedy(load, text, said):
    with pytest.raises(FraudmlError, match=r"fraudml\.toml") as caught:
        load(text)
    assert said in str(caught.value)


def test_a_local_code_page_is_refused_rather_than_guessed(load):
    with pytest.raises(FraudmlError, match="Save it as UTF-8"):
        load('[panel]\nindustry = "行业"', "gb18030")


def test_all_mistakes_are_given_at_once(load):
    with pytest.raises(FraudmlError) as caught:
        load("sed = 1\n[tej]\nlag = -1")
    assert len(str(caught.value).splitlines()) == 2


def test_the_manual_names_every_setting_and_its_example_is_valid(load):
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    sections = (value for _, value in Settings() if isinstance(value, Section))
    assert [key for section in sections for key, _ in section if f"`{key}`" not in page] == []
    assert load(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]).csmar.lag == 2


def test_a_choice_may_be_typed_in_capitals(tmp_path):
    path = tmp_path / "fraudml.toml"
    path.write_text('report.language = "ZH"\nlabels.preset = "Broad"\nmodel.name = "XGBoost"')
    found = load_settings(path)
    assert (found.report.language, found.labels.preset, found.model.name) == (
        "zh",
        "broad",
        "xgboost",
    )
