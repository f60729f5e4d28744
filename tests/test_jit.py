"""The cache of compiled code."""

import os
import subprocess
import sys
from typing import NamedTuple

import numba
import pytest
from numba.core.event import install_recorder

from qtui import Run, Settings
from qtui.agents.own.compiler import obstacle
from qtui.jit import Kernel, Mode, compiled
from tests.terminal import ROOT


def double(number):
    return 2 * number


def compiles():
    """Whether a new start has to compile."""
    with install_recorder("numba:compile") as recorder:
        assert Kernel(double).choose(Mode.COMPILED, 21)(21) == 42
    return bool(recorder.buffer)


@pytest.mark.parametrize("kept", [0, 0.5])
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_file_that_was_cut_short_is_compiled_again_once(tmp_path, monkeypatch, pattern, kept):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert compiles()
    (path,) = tmp_path.rglob(pattern)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    assert compiles() and not compiles()


def test_data_that_ends_too_soon_is_not_taken_for_ctrl_c(qtui, monkeypatch):
    def fail(*_, **__):
        raise EOFError("Ran out of input")

    monkeypatch.setattr("qtui.training.run.Run.prepare", fail)
    result = qtui("compare --seeds 8")
    assert result.status == 1 and "EOFError: Ran out of input" in result.err


def test_methods_go_by_class_whatever_other_classes_call_theirs():
    @compiled
    class Doubler(NamedTuple):
        start: int

        def step(self, times):
            return self.start * times

    def call(doubler):
        return doubler.step(2)

    assert Kernel(call).choose(Mode.COMPILED, Doubler(4))(Doubler(4)) == 8
    assert Run(Settings(map="SG", slippery=False, agent="sarsa")).train(9).score().value == 1


def test_a_method_that_is_called_wrongly_is_named():
    @compiled
    class Halver(NamedTuple):
        start: int

        def halve(self, times):
            return self.start >> times

    def call(halver):
        return halver.halve(time=2)

    with pytest.raises((numba.TypingError, TypeError)) as raised:
        Kernel(call).choose(Mode.COMPILED, Halver(4))
    assert obstacle(raised.value).startswith(
        "missing a required argument: 'times'"  # as older versions of numba say it themselves
        if raised.type is TypeError
        else "numba cannot call halve in this way (test_jit.py:"
    )


def test_the_cache_serves_a_program_whatever_else_it_has_imported(tmp_path):
    def compiles_after_importing(module):
        program = f"import {module}, tests.test_jit as test; print(test.compiles())"
        env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, env=env).strip()

    assert compiles_after_importing("qtui.jit") == b"True"
    assert compiles_after_importing("qtui.experiments.batch") == b"False"
