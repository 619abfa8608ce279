import random

import pytest

from fraudml.errors import FraudmlError
from fraudml.extracts.archives import Member
from fraudml.extracts.delimited import decode

PLACES = {
    "gb18030": "青河 蓝湾 东岭 瑞丰 云杉 平川 安泰",
    "cp950": "青河 藍灣 東嶺 瑞豐 雲杉 平川 安泰",
}
TRADES = {"gb18030": "实业 药业 科技 股份 电子 化工", "cp950": "實業 藥 科技 紡織 電 鋼鐵"}


def names_in(encoding):
    return [p + t for p in PLACES[encoding].split() for t in TRADES[encoding].split()]


def panel(names, width):
    header = "firm_id,fiscal_year,is_fraud,firm_name" + "".join(f",x{n}" for n in range(width))
    rows = (
        f"{n},{year},0,{name}" + ",0.123456" * width
        for n, name in enumerate(names)
        for year in range(2011, 2021)
    )
    return "\n".join([header, *rows])


@pytest.mark.parametrize("width", [1, 240])
@pytest.mark.parametrize("encoding", PLACES)
def test_names_are_read_whether_dense_or_lost_among_digits(encoding, width):
    chance = random.Random(0)
    for _ in range(25):
        text = panel(chance.sample(names_in(encoding), 12), width)
        assert decode(Member("p.csv", text.encode(encoding))) == text
        assert decode(Member("p.csv", text.encode())) == text


@pytest.mark.parametrize("word", ["單季", "產業", "Café"])
def test_one_word_of_utf_8_is_not_taken_for_another_encoding(word):
    text = panel([word], 240)
    assert decode(Member("p.csv", text.encode())) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "gb18030"])
def test_text_cut_inside_a_character_is_refused(read, encoding):
    text = panel(names_in("gb18030"), 0)
    with pytest.raises(FraudmlError, match=r"p\.csv is not text.*cut short"):
        read({"p.csv": text.encode(encoding)[:-1]})
