"""Each private name of another library that we use is in core/private.py, and still does what we need."""

import io
import pickle
import re

import cloudpickle
import numba
import numpy as np
import pytest

from rlstruct.core import private
from rlstruct.core.libraries import PACKAGE


def twice(x):
    return 2 * x


def test_no_other_file_imports_a_private_name_or_passes_numbas_private_option():
    private_import = r"^\s*(from (?!rlstruct|__future__)[\w.]*(\._|import _)|import [\w.]*\._)|\b_nrt\b"
    found = [file.name for file in PACKAGE.rglob("*.py") if re.search(private_import, file.read_text("utf-8"), re.M)]
    assert found == ["private.py"]


def test_without_reference_counts_nothing_can_be_allocated():
    with pytest.raises(Exception, match="NRT"):
        numba.njit(**private.NO_REFERENCE_COUNTS)(lambda: np.empty(3).sum())()


def test_a_function_is_cached_in_its_own_folder(tmp_path):
    private.cache_in(compiled := numba.njit(twice), tmp_path)
    assert compiled(2) == 4
    assert list(tmp_path.rglob("*.nbi"))


def test_numba_compiles_through_our_wrapper():
    asked = []
    private.wrap_compile(compiled := numba.njit(twice), lambda compile, types: asked.append(types) or compile(types))
    assert numba.njit(lambda: compiled(2.5))() == compiled(2) + 1
    assert set(asked) == {(numba.float64,), (numba.int64,)}


def test_declared_signatures_are_told_from_those_that_were_met():
    met, declared = numba.njit(twice), numba.njit("f4(f4)")(twice)
    assert met(1) == 2
    assert private.fixed_signatures(met) is None
    assert private.fixed_signatures(declared) == [numba.float32(numba.float32)]


def test_a_pickled_function_gets_the_globals_that_we_choose():
    exec("def read(): return 0", namespace := {})
    private.share_globals(pickler := cloudpickle.Pickler(packed := io.BytesIO()), namespace, {"chosen": 1})
    pickler.dump(namespace["read"])
    assert pickle.loads(packed.getvalue()).__globals__["chosen"] == 1
