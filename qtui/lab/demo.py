"""Watching the greedy policy play one episode, without learning."""

from dataclasses import replace

from qtui.analysis.explain import explain_move
from qtui.arrays import Indices
from qtui.lab.scene import Scene
from qtui.lab.speed import watching_speed
from qtui.settings import shared
from qtui.text import brief, counted
from qtui.training.fixed_policy import follow
from qtui.training.history import REWARD
from qtui.training.player import DEMO
from qtui.training.run import Run


class Demo:
    def __init__(self, run: Run, policy: Indices, number: int) -> None:
        self._world = run.world
        seed = [run.settings[shared.SEED], DEMO, number]
        self._player = follow(run.world, policy, seed, run.mode)
        self._natural_speed = 50.0 if run.world.layout.scenery else 8.0

    @property
    def done(self) -> bool:
        return self._player.at.episode > 0

    def rate_at(self, speed: float) -> float:
        return watching_speed(speed, self._natural_speed, most=3 * self._natural_speed)

    def advance(self, steps: int) -> int:
        before = self._player.at.steps
        self._player.advance(steps, until_episode=1)
        return self._player.at.steps - before

    def over(self, scene: Scene) -> Scene:
        player = self._player
        earned = player.record.history.recent[0, REWARD] if self.done else player.at.earned
        stage = "The greedy episode is over" if self.done else "A greedy episode, without learning"
        summary = f"{stage}: {counted(player.at.steps, 'step')}, reward {brief(earned)}."
        move = explain_move(self._world, player.last_step) if player.at.steps else ""
        agent_path = player.agent_path._replace(last_cell=None)
        return replace(scene, explanation=(move, summary), agent_path=agent_path)
