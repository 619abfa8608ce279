"""What every output says about itself, by language."""

NOT_AN_ACCUSATION = {
    "en": "A score is a reason to look, not an accusation.",
    "zh": "评分仅提示值得关注，并非指控。",
}
INVENTED_DATA = {
    "en": "Invented data: these firms do not exist, and the figures say nothing about accuracy.",
    "zh": "虚构数据：这些公司并不存在，所示数字不代表真实准确度。",
}
