"""From a specification to an unfitted estimator, or to a message on what is wrong with it."""

import math
import warnings
from collections.abc import Collection
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

from fraudml.errors import FraudmlError
from fraudml.models.catalog import ESTIMATORS, SELECTORS, Entry
from fraudml.settings.model import ModelSpec

__all__ = ["ESTIMATORS", "SELECTORS", "check_spec", "make_estimator"]

# The best pair of the voting paper.
_DEFAULT_VOTERS = (ModelSpec(name="logistic"), ModelSpec(name="xgboost"))


def check_spec(spec: ModelSpec) -> None:
    """Raise `FraudmlError` for anything in a specification that would make its fit fail."""
    make_estimator(spec, seed=0)
    entry = ESTIMATORS[spec.name]
    if entry.is_vote:
        for member in _voters(spec):
            check_spec(member)
    elif spec.params:
        _check_values(spec, entry)


def make_estimator(spec: ModelSpec, seed: int) -> Any:
    """An unfitted scikit-learn classifier with its preprocessing and resampling inside."""
    from fraudml.models.pipeline import ModelPipeline
    from fraudml.models.preprocessing import Preprocessor

    _require_known("model.name", spec.name, ESTIMATORS)
    entry = ESTIMATORS[spec.name]
    _check_structure(spec, entry)
    estimator = _configured(spec, entry, seed)
    if spec.name == "blend" and spec.recipe is None and spec.selector is None:
        return estimator
    selector = _selector(spec, entry, seed)
    if entry.is_vote:
        estimator.members = [make_estimator(member, seed) for member in _voters(spec)]
        # The members have their own recipes: only a selector needs one here.
        recipe = spec.recipe if selector and spec.recipe else "raw"
        return ModelPipeline(Preprocessor(recipe, selector), estimator)
    preprocessor = Preprocessor(_recipe(spec, entry), selector)
    return ModelPipeline(preprocessor, estimator, spec.balance, _class_weight(spec), seed)


def _check_structure(spec: ModelSpec, entry: Entry) -> None:
    if spec.balance not in entry.balances:
        raise FraudmlError(
            f'model.balance = "{spec.balance}" does not apply to {spec.name}. '
            f"Choose from: {', '.join(entry.balances)}."
        )
    if spec.members and not entry.is_vote:
        raise FraudmlError(
            f'model.members does not apply to {spec.name}. Set name = "soft_vote" or "hard_vote".'
        )
    if len(spec.members) == 1:
        raise FraudmlError("model.members has one model, and a vote needs at least two.")
    if entry.keras:
        from fraudml.models.keras_training import require_tensorflow

        require_tensorflow()


def _instance(entry: Entry, seed: int) -> Any:
    estimator = resolve_name(entry.path)(**entry.defaults, **entry.fixed)
    if "random_state" in estimator.get_params(deep=False):
        estimator.set_params(random_state=seed)
    return estimator


def _configured(spec: ModelSpec, entry: Entry, seed: int) -> Any:
    estimator = _instance(entry, seed)
    if "random_state" in spec.params:
        raise FraudmlError("model.params cannot set random_state. Use the setting `seed`.")
    settable = estimator.get_params(deep=False).keys() - {*entry.fixed, "random_state"}
    params = {name: value for name, value in spec.params.items() if name != "class_weight"}
    for name in params:
        _require_known(f"model.params of {spec.name}", name, settable)
    return estimator.set_params(**params)


def _selector(spec: ModelSpec, entry: Entry, seed: int) -> Any:
    if spec.selector is not None:
        _require_known("model.selector", spec.selector, SELECTORS)
        return _instance(SELECTORS[spec.selector], seed)
    if entry.most_inputs is None:
        return None
    screen = _instance(SELECTORS["information_value"], seed)
    return screen.set_params(threshold=0, max_features=entry.most_inputs)


def _voters(spec: ModelSpec) -> list[ModelSpec]:
    """A vote's members, which take its balance and recipe unless they have their own."""
    voters = []
    for member in spec.members or _DEFAULT_VOTERS:
        own = member.balance != "none"
        params = dict(member.params)
        if "class_weight" in spec.params and not own:
            params.setdefault("class_weight", spec.params["class_weight"])
        inherited = {
            "balance": member.balance if own else spec.balance,
            "recipe": member.recipe or spec.recipe,
            "params": params,
        }
        voters.append(member.model_copy(update=inherited))
    return voters


def _recipe(spec: ModelSpec, entry: Entry) -> str:
    from fraudml.models.preprocessing import RECIPES

    # SMOTE measures distances, so it needs filled and scaled inputs whatever the model.
    takes_raw = entry.takes_gaps and spec.balance != "smote"
    if spec.recipe is None:
        return "raw" if takes_raw else "standard"
    _require_known("model.recipe", spec.recipe, RECIPES)
    if spec.recipe == "raw" and not takes_raw:
        raise FraudmlError(
            f'model.recipe = "raw" leaves missing values, which '
            f'{"SMOTE" if entry.takes_gaps else spec.name} cannot take. Use "standard".'
        )
    return spec.recipe


def _class_weight(spec: ModelSpec) -> float | str:
    weight = spec.params.get("class_weight", "balanced")
    if "class_weight" in spec.params and spec.balance != "weights":
        raise FraudmlError('model.params.class_weight needs model.balance = "weights".')
    if weight != "balanced" and not (isinstance(weight, int | float) and 0 < weight < math.inf):
        raise FraudmlError(
            f"model.params.class_weight is {weight!r}. Give the weight of a fraud against a clean "
            'firm, such as 3, or "balanced".'
        )
    return weight


def _check_values(spec: ModelSpec, entry: Entry) -> None:
    import numpy as np

    estimator = _configured(spec, entry, seed=0)
    try:
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
        if entry.checks_in_fit:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                estimator.fit(np.eye(4), [0, 1, 0, 1])
    except (TypeError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise FraudmlError(f"model.params of {spec.name}: {reason}") from error


def _require_known(setting: str, name: str, known: Collection[str]) -> None:
    if name in known:
        return
    by_lower_case = {choice.lower(): choice for choice in known}
    close = get_close_matches(name.lower(), by_lower_case, n=1)
    hint = f'Did you mean "{by_lower_case[close[0]]}"? ' if close else ""
    choices = f"Choose from: {', '.join(sorted(known))}." if known else "It takes none."
    raise FraudmlError(f'{setting}: "{name}" is unknown. {hint}{choices}')
