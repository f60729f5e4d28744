"""Random play before a run begins, for an agent that prefills its counts."""

from copy import deepcopy
from typing import Any

from qtui.config.settings import Settings
from qtui.settings import shared
from qtui.text import counted
from qtui.training.player import WARM_UP, Player


class WarmUp:
    """It works on copies, so that a run saved meanwhile just begins it again."""

    def __init__(self) -> None:
        self._player: Player | None = None

    def is_due(self, player: Player, settings: Settings) -> bool:
        return not player.at.steps and bool(_stand_in(player, settings)[1])

    def work(self, player: Player, settings: Settings) -> int:
        """One slice. Gives the steps that it all took once it is over, and 0 until then."""
        stand_in, episodes = _stand_in(player, settings)
        if not self._player:
            world, seed = player.world, [settings[shared.SEED], WARM_UP]
            adapter = world.adapter(seed) if player.adapter else None
            if adapter:
                adapter.allowed = player.masks_seen
            stand_in, rng = deepcopy((stand_in, player.rng))
            self._player = Player(world, stand_in, player.schedule, rng, adapter, player.mode)
        at_random = self._player
        at_random.advance(until_episode=episodes)
        if at_random.at.episode < episodes:
            return 0
        player.agent = player.agent._replace(**at_random.agent._asdict())
        player.rng.bit_generator.state = at_random.rng.bit_generator.state
        player.notices.append(
            f"The counts are prefilled from {counted(episodes, 'episode')} of random play "
            f"({counted(at_random.at.steps, 'step')})."
        )
        self._player = None
        return at_random.at.steps


def _stand_in(player: Player, settings: Settings) -> tuple[Any, int]:
    warm_up = settings.method.warm_up
    return warm_up(player.agent, settings) if warm_up else (None, 0)
