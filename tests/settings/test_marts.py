import pytest
from pydantic import ValidationError

from fraudml.settings.marts import LabelSettings, preset_types


def test_the_default_counts_twelve_types():
    uncounted = {"P2504", "P2506", "P2508"}
    assert (
        set(preset_types(LabelSettings().preset))
        == {f"P{n}" for n in range(2501, 2516)} - uncounted
    )


def test_codes_may_be_typed_loosely_and_other_names_are_kept():
    chosen = LabelSettings(fraud_types=[" p2501", "false_statements"])
    assert chosen.fraud_types == ("P2501", "false_statements")


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"preset": "braod"}, "choose from broad"),
        ({"fraud_types": ["P2051"]}, "not a CSMAR violation type"),
        ({"fraud_types": ["P2501,P2502"]}, "quote each one"),
        ({"fraud_types": []}, "at least 1 item"),
    ],
)
def test_a_mistaken_definition_of_fraud_is_refused(section, message):
    with pytest.raises(ValidationError, match=message):
        LabelSettings(**section)
