"""The score as a run goes: when it is sampled, and the samples."""

from bisect import bisect_right
from collections import deque

from qtui.arrays import Indices, Table
from qtui.errors import WorldError
from qtui.jit import Mode
from qtui.slices import Job
from qtui.text import round_step
from qtui.training.loop import NEVER
from qtui.training.scoring import (
    LEAST_EPISODES,
    Budget,
    OverBudgetError,
    Score,
    is_slow_to_score,
    scoring,
)
from qtui.worlds import World

_CHEAP_GAP = 10
_FAST_CHANGE = 0.2
"""As a share of the range of all scores so far."""
_CLOSER = 4
_SLOW_GAP = 100
_SHARE = 0.03
"""Of the steps of training, what a slow curve may take; and the final score as much again."""
_SHORT_EPISODE = 20
"""A final score can always afford its usual number of episodes of this length."""


def sample_budget(world: World, episodes: int, steps: int) -> Budget:
    """For a point of a curve, after so much training since the point before."""
    played = min(max(round(_SHARE * episodes), LEAST_EPISODES), world.score_episodes)
    return Budget(played, int(_SHARE * steps))


class ScoreCurve:
    """Samples are close together at first and after a jump, and further apart if they are slow."""

    def __init__(self, world: World, seed: int, mode: Mode) -> None:
        self.episodes: list[int] = []
        self.values: list[float] = []
        self.waiting: deque[tuple[int, Indices]] = deque()
        """Policies that have been set aside and not yet scored."""
        self.latest: Score | None = None
        self._world, self._seed, self._mode = world, seed, mode
        self._job: Job[None] | None = None
        self._known: tuple[bytes, Budget | None, Score] | None = None
        self.is_cheap = not world.through_gymnasium
        """Whether a score takes so little time that every frame can have one."""
        self._least_gap, self.density = _CHEAP_GAP, 8
        if world.exact:
            work = world.table_shape[0] * world.max_steps
            self._least_gap = int(round_step(max(1, work / 25_000)))
            self.is_cheap = self._least_gap <= _CHEAP_GAP
            self.density = 16 if self.is_cheap else 4

    def next_after(self, episode: int) -> int:
        """The last sample decides it, so that pausing moves none."""
        if is_slow_to_score(self._world):
            gap = max(_SLOW_GAP, 10 ** len(str(episode)) // 20)
            return (episode // gap + 1) * gap
        values, last = self.values, self.episodes[-1] if self.episodes else 0
        wanted = (last + 1) / self.density
        if values[1:] and abs(values[-1] - values[-2]) > _FAST_CHANGE * (max(values) - min(values)):
            wanted /= _CLOSER
        gap = int(round_step(max(min(self._least_gap, last), wanted, 1)))
        return (episode // gap + 1) * gap

    def scoring(self, policy: Indices, trained: int = NEVER) -> Job[Score]:
        """A full score. Where that is slow, it is kept in proportion to the steps `trained`."""
        episodes = self._world.score_episodes
        steps = max(int(_SHARE * trained), _SHORT_EPISODE * episodes)
        return self._scoring(
            policy, Budget(episodes, steps) if is_slow_to_score(self._world) else None
        )

    def prepare(self, policy: Indices) -> None:
        """Compile what scoring needs, by starting on it."""
        next(scoring(self._world, policy, self._seed, self._mode), None)

    def work(self, trained: int = NEVER) -> None:
        """Spend one slice on the oldest policy that is waiting, which took `trained` steps."""
        job, self._job = self._job or self._scoring_oldest(trained), None
        if next(job, True) is None:
            self._job = job

    def forget_after(self, episode: int) -> None:
        kept = bisect_right(self.episodes, episode)
        self.episodes, self.values = self.episodes[:kept], self.values[:kept]
        self.waiting = deque(point for point in self.waiting if point[0] <= episode)
        self._job = None

    def restore(self, episodes: Indices, values: Table, policies: Indices) -> None:
        """Episodes beyond the values go with the policies that were waiting."""
        self.episodes, self.values = episodes[: len(values)].tolist(), values.tolist()
        self.waiting = deque(zip(episodes[len(values) :].tolist(), policies, strict=True))
        self._job = None

    def _scoring(self, policy: Indices, budget: Budget | None) -> Job[Score]:
        key = policy.tobytes(), budget
        if not self._known or self._known[:2] != key:
            score = yield from scoring(self._world, policy, self._seed, self._mode, budget)
            self._known = *key, score
        self.latest = self._known[2]
        return self.latest

    def _scoring_oldest(self, trained: int) -> Job[None]:
        """A slow point that outruns its budget is left out, as is the one before any training."""
        (episode, policy), budget = self.waiting[0], None
        if is_slow_to_score(self._world):
            gap = episode - (self.episodes[-1] if self.episodes else 0)
            budget = sample_budget(self._world, gap, trained * gap // max(episode, 1))
            budget = budget._replace(gives_up=2 * budget.steps)
        try:
            score = yield from self._scoring(policy, budget)
        except OverBudgetError:
            pass
        except WorldError:
            self.waiting.popleft()  # or it would fail in the same way for ever
            raise
        else:
            self.episodes.append(episode)
            self.values.append(score.value)
        self.waiting.popleft()
