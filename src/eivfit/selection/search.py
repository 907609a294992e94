"""The search for the low-rank setting of least cross-validated loss.

A screen of approximate losses chooses the floor, the ridge and a first penalty. Exact fits then
walk along the penalty's grid while the loss falls. Each walk goes one way on a finite grid, and so
must end.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eivfit.arrays import Array
from eivfit.selection.grids import NEGLIGIBLE, Grids, ridge_grid
from eivfit.selection.held_out import Fold
from eivfit.selection.screening import Screen
from eivfit.solvers.penalties import HardRank, NuclearNorm, Stopping, UnboundedError
from eivfit.solvers.problem import Setting

SEARCH_TOL = 2e-3  # leaves a relative gap of about 1e-6, far below the loss's sampling error
IDLE = 1.05  # a floor up to this multiple of the least eigenvalue hardly acts
CURVE_STRIDE = 4  # of the points that only complete the curve
SHARES_OF_PLAIN = np.array([1, 1 / 2, 1 / 4, 1 / 8, 1 / 16, 0])  # the ridges to screen


@dataclass(frozen=True)
class Trial:
    setting: Setting
    losses: Array
    loss: float
    rank: float
    stationarity: float


@dataclass(frozen=True)
class Screened:
    """Approximate losses at one floor, for each ridge (rows) and penalty."""

    ridges: Array
    losses: Array
    plain_ridge: float  # the best with no other penalty


class Search:
    """Tries settings on the folds, each once, and remembers them."""

    def __init__(
        self, folds: list[Fold], grids: Grids, stopping: Stopping, tick: Callable[[], object]
    ) -> None:
        self.folds, self.grids, self.tick = folds, grids, tick
        self.stopping = replace(stopping, tol=max(stopping.tol, SEARCH_TOL))
        self.trials: dict[Setting, Trial] = {}
        self._screened: dict[float, Screened] = {}
        self._by_rank = isinstance(grids.penalties[0], HardRank)
        self._negligible = NEGLIGIBLE / folds[0].n_training

    @property
    def best(self) -> Trial:
        return min(self.trials.values(), key=lambda trial: trial.loss)

    def run(self) -> list[Trial]:
        """Search, and return the curve over the penalty at the best ridge and floor."""
        floors = [self._best_floor()] if self.grids.automatic_floors else self.grids.floors.tolist()
        for floor in floors:
            self._search_at(floor)
        if not self.trials:
            raise UnboundedError("The problem is unbounded at every setting. Raise eigen_floors.")

        best, penalties = self.best.setting, self.grids.penalties
        stride = 1 if self._by_rank else CURVE_STRIDE
        for penalty in penalties[: min(penalties.index(best.penalty), 5 * stride) : stride]:
            self.loss(replace(best, penalty=penalty))
        if self.grids.automatic_penalties and not self._by_rank:
            self._refine()
        return self._curve()

    def loss(self, setting: Setting) -> float:
        if setting not in self.trials:
            try:
                fits = [fold.problem.solve(setting, self.stopping) for fold in self.folds]
            except UnboundedError:
                return np.inf
            losses = np.array([f.loss(fit.theta) for f, fit in zip(self.folds, fits, strict=True)])
            self.trials[setting] = Trial(
                setting,
                losses,
                float(np.average(losses, weights=[fold.weight for fold in self.folds])),
                float(np.mean([fit.rank for fit in fits])),
                max(fit.stationarity for fit in fits),
            )
            self.tick()
        return self.trials[setting].loss

    def _best_floor(self) -> float:
        """By the screen. Floors that hardly act are all alike, and one stands for them."""
        first, whitened = self.grids.first_floor, [fold.problem.whitened for fold in self.folds]
        least = IDLE * np.mean([gram.values[0] if gram else np.inf for gram in whitened])
        active = [floor for floor in self.grids.floors.tolist() if floor > least]
        idle = self.grids.floors.tolist()[len(active) :]
        floors = active + ([first] if first in idle else idle[:1])
        return descend(floors, floors.index(first), self._least_screened, self._negligible)

    def _search_at(self, floor: float) -> None:
        penalties, ridges = self.grids.penalties, self.grids.ridges
        if ridges is None:
            screened = self._screen(floor)
            ridges = screened.ridges[[screened.losses.min(axis=1).argmin()]]
        for ridge in ridges.tolist():
            settings = [Setting(penalty, ridge, floor) for penalty in penalties]
            if self.grids.automatic_penalties:
                screened = self._screen(floor)
                start = screened.losses[screened.ridges == ridge][0].argmin()
                descend(settings, int(start), self.loss, self._negligible)
            else:
                for setting in settings:
                    self.loss(setting)
        if self.grids.automatic_penalties:
            self.loss(Setting(penalties[-1], self._screen(floor).plain_ridge, floor))

    def _curve(self) -> list[Trial]:
        best = self.best.setting
        alike = [t for s, t in self.trials.items() if replace(s, penalty=best.penalty) == best]
        return sorted(alike, key=lambda trial: (-trial.setting.penalty.alpha, trial.rank))

    def _refine(self) -> None:
        """Try the nuclear penalty halfway to the better neighbour of the best."""
        curve = self._curve()
        position = [trial.setting for trial in curve].index(self.best.setting)
        if 0 < position < len(curve) - 1:
            best, other = (
                curve[position],
                min(curve[position - 1 : position + 2 : 2], key=lambda t: t.loss),
            )
            alpha = math.sqrt(best.setting.penalty.alpha * other.setting.penalty.alpha)
            self.loss(replace(best.setting, penalty=NuclearNorm(alpha)))

    def _least_screened(self, floor: float) -> float:
        zero_fit = np.average([f.total for f in self.folds], weights=[f.weight for f in self.folds])
        return zero_fit + self._screen(floor).losses.min()

    def _screen(self, floor: float) -> Screened:
        if floor not in self._screened:
            # Plain corrected ridge is cheap, so its whole grid is tried: a weak direction can carry
            # the signal, far beyond a plateau. Beside another penalty, the best ridge is smaller.
            screen, given = Screen(self.folds, floor), self.grids.ridges
            ridges = ridge_grid(*screen.range) if given is None else given
            plain = float(ridges[screen.ridge_losses(ridges).argmin()])
            if given is None:
                ridges = plain * SHARES_OF_PLAIN
            table = screen.columns(plain)
            if self._by_rank:
                losses = [table.by_rank(ridge) for ridge in ridges]
            else:
                alphas = np.array([penalty.alpha for penalty in self.grids.penalties])
                losses = [table.by_alpha(ridge, alphas) for ridge in ridges]
            self._screened[floor] = Screened(ridges, np.array(losses), plain)
            self.tick()
        return self._screened[floor]


def descend[Point](
    grid: Sequence[Point], start: int, loss: Callable[[Point], float], negligible: float
) -> Point:
    """Walk from `start` while the loss falls: towards the grid's beginning, or else its end."""
    chosen, least = grid[start], loss(grid[start])
    for way in (grid[:start][::-1], grid[start + 1 :]):
        for point in way:
            if not (found := loss(point)) < least - negligible * abs(found):
                break
            chosen, least = point, found
        if chosen != grid[start]:
            break
    return chosen
