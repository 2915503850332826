import pytest

from rlstruct.api.session import Session
from rlstruct.output.publishing import Run
from rlstruct.sweep.experiment import apply_overrides
from rlstruct.sweep.plan import make_plan


@pytest.fixture
def control(tmp_path):
    """`control("wang_fig1a", "wbg_slope", "algo=...")` gives that one claim's verdicts under the overrides."""

    def control(experiment, claim, *overrides, plugins=()):
        session = Session(tmp_path / "outputs", plugins=plugins)
        config = session.library.experiment(str(experiment))
        config |= {"claims": {claim: config["claims"][claim]}, "figures": {}}
        plan = make_plan(apply_overrides("control", config, overrides), session.library)
        (finished,) = session.run([Run(plan, "", {})], jobs=1)
        assert finished.manifest.failures == []
        verdicts = finished.folder.verdicts()
        assert {verdict.claimed for verdict in verdicts} == {tuple(config["claims"][claim]["claimed"])}
        return verdicts

    return control
