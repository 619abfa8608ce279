import errno
import hashlib
import os
from datetime import date
from zipfile import ZipFile

import numpy as np
import pytest
import sklearn.base
import skops.io

from fraudml.errors import FraudmlError
from fraudml.evaluation.comparisons import Outcome
from fraudml.models import storage
from fraudml.models.registry import make_estimator
from fraudml.models.svm import Svm
from fraudml.settings import ModelSpec
from tests.models.rows import messy_rows

X, y = messy_rows(200)


@pytest.fixture(scope="module")
def model():
    return make_estimator(ModelSpec(name="svm"), seed=0).fit(X, y)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "models" / "fit.skops"


def digest(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_nested_records_come_back(model, path):
    spec = ModelSpec(name="soft_vote", members=[{"name": "svm", "params": {"C": 2}}])
    record = {"plain": [Outcome(1.5, 0.25), (date(2020, 4, 30), None), spec], 2020: model}
    loaded = storage.load(path, storage.save(record, path))
    assert loaded["plain"] == record["plain"]
    np.testing.assert_array_equal(loaded[2020].predict_proba(X), model.predict_proba(X))


def test_a_changed_or_missing_file_is_refused(model, path):
    sha256 = storage.save(model, path)
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(FraudmlError, match=r"fit\.skops has changed"):
        storage.load(path, sha256)
    with pytest.raises(FraudmlError, match="not a model stored by fraudml"):
        storage.load(path, digest(path))
    path.unlink()
    with pytest.raises(FraudmlError, match=r"No such file.*fraudml run"):
        storage.load(path, sha256)


def test_a_newer_format_is_refused(model, path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(storage, "FORMAT", storage.FORMAT + 1)
        sha256 = storage.save(model, path)
    with pytest.raises(FraudmlError, match="Upgrade fraudml"):
        storage.load(path, sha256)


@pytest.mark.parametrize("code", [os.getcwd, storage.save, storage.StaleModelError])
def test_code_is_neither_saved_nor_loaded(code, path):
    with pytest.raises(TypeError, match=code.__name__):
        storage.save([code], path)
    storage.save([], path)
    with ZipFile(path) as archive:
        manifest = archive.read("fraudml.json")
    skops.io.dump([code], path)
    with ZipFile(path, "a") as archive:
        archive.writestr("fraudml.json", manifest)
    with pytest.raises(FraudmlError, match=f"{code.__name__}, which fraudml does not load"):
        storage.load(path, digest(path))


@pytest.mark.filterwarnings("error")
def test_a_harmless_upgrade_passes_in_silence(path, monkeypatch):
    model = make_estimator(ModelSpec(name="logistic"), seed=0).fit(X, y)
    sha256 = storage.save(model, path)
    monkeypatch.setattr(sklearn.base, "__version__", "99.0")
    np.testing.assert_array_equal(storage.load(path, sha256).predict(X), model.predict(X))


@pytest.mark.parametrize("upgraded", [lambda self, X: np.zeros(len(X)), lambda self, X: self.new_])
def test_an_upgrade_that_changes_scores_says_how_to_refit(model, path, monkeypatch, upgraded):
    sha256 = storage.save({"fraud": [model]}, path)
    monkeypatch.setattr(Svm, "decision_function", upgraded)
    monkeypatch.setattr(storage, "library_versions", lambda: {"scikit-learn": "99.0"})
    with pytest.raises(storage.StaleModelError, match=r"scikit-learn \d.*fraudml run"):
        storage.load(path, sha256)


def test_a_full_disk_leaves_the_old_file_and_nothing_else(model, path, monkeypatch):
    sha256 = storage.save(model, path)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        storage.save([1], path)
    assert list(path.parent.iterdir()) == [path]
    assert digest(path) == sha256
