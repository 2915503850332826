"""The parameter type by which the primal-dual methods are tuned."""

from typing import Annotated

from annotated_types import Le

from rlstruct.parameters import Positive

StepScale = Annotated[Positive, Le(1e6)]  # multiplies a step size of the theory
