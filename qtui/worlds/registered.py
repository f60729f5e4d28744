"""A world that is a Gymnasium environment, made from its registration."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, ClassVar

import gymnasium
from gymnasium.envs.registration import EnvSpec

from qtui.settings import Values
from qtui.settings.shared import ENV, ENV_ARG, MAX_STEPS
from qtui.slices import Job, finish
from qtui.worlds.adapter import Adapter
from qtui.worlds.base import World
from qtui.worlds.creation import make_env
from qtui.worlds.model import Model
from qtui.worlds.progress import Progress
from qtui.worlds.registration import class_of, find_spec, is_built_in

if TYPE_CHECKING:
    from qtui.worlds.reading import ReadResult

_ARGUMENTS_OF_MAKE = ("max_episode_steps", "disable_env_checker")
_TABLES_KEPT = 16
_tables: dict[object, tuple[EnvSpec, "ReadResult"]] = {}
"""Each keeps its registration alive, since the key holds that object's `id`."""


class RegisteredWorld(World):
    arguments: ClassVar[Mapping[str, str]] = {}
    """Arguments of `gymnasium.make` that are settings here, each with the setting's name."""
    reads_code: bool = False
    """Whether its table is to be read out of the environment's code."""

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.spec = find_spec(self.env_id)
        given = self.spec.kwargs | values[ENV_ARG]
        self._read: ReadResult | None = None
        self.env_args = {key: value for key, value in given.items() if key not in self.arguments}

    @classmethod
    def settings_in(cls, args: Mapping[str, Any]) -> dict[str, Any]:
        """The settings that mean what these arguments mean to `gymnasium.make`."""
        return {name: args[key] for key, name in cls.arguments.items() if key in args}

    @classmethod
    def registered(cls, env_id: str) -> dict[str, Any]:
        """What the registration sets. A built-in one's step limit is qtui's to set."""
        spec = find_spec(env_id)
        steps = None if is_built_in(spec) else spec.max_episode_steps
        return cls.settings_in(spec.kwargs) | _step_limit_in({"max_episode_steps": steps})

    @classmethod
    def translate(cls, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Turn the user's arguments for `gymnasium.make` into the settings that mean the same."""
        args, spec = chosen.get("env_arg", {}), find_spec(chosen.get("env", ENV.default))
        known = (*cls.arguments, *_ARGUMENTS_OF_MAKE)
        rest = {key: value for key, value in args.items() if key not in known}
        if len(rest) == len(args):
            return dict(chosen)
        named = {cls.arguments.get(key) for key in args}
        meant = {k: v for k, v in cls.settings_in(spec.kwargs | args).items() if k in named}
        return {**chosen, **meant, **_step_limit_in(args), "env_arg": rest}

    def reading(self, progress: Progress) -> Job[None]:
        if self.reads_code and not self.engine_is_gymnasium and not self._read:
            from qtui.worlds.reading import EnvToRead, reading

            # Nothing else about a run, not even its step limit, changes the table.
            key = id(self.spec), repr((self.make_args, self.axes)), self.obeys_masks
            if key not in _tables:
                first_action = int(getattr(self.make_env().action_space, "start", 0))
                make = partial(make_env, self.spec, -1, self.make_args)
                source = EnvToRead(
                    make, self.encoder, self.table_shape, first_action, self.obeys_masks
                )
                _tables[key] = self.spec, (yield from reading(source, progress))
            _, self._read = _tables[key]
            while len(_tables) > _TABLES_KEPT:
                del _tables[next(iter(_tables))]

    @property
    def _reading(self) -> "ReadResult | None":
        finish(self.reading(Progress()))
        return self._read

    @cached_property
    def exact(self) -> bool:
        if self.reads_code:
            return bool(self._reading and self._reading.model)
        return type(self).model is not RegisteredWorld.model

    @cached_property
    def model(self) -> Model:
        return (self._reading and self._reading.model) or super().model

    @cached_property
    def through_gymnasium(self) -> bool:
        return self.engine_is_gymnasium or (self.reads_code and not self.exact)

    @property
    def why_inexact(self) -> str:
        if not (cause := self._reading and self._reading.failure):
            return ""
        return f"Scores are estimates, and it is stepped through Gymnasium, since {cause}."

    def text_of(self, state: int) -> str:
        return self._reading.texts.get(state, "") if self._reading else ""

    @property
    def make_args(self) -> dict[str, Any]:
        return self.env_args

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """The real Gymnasium environment."""
        return make_env(self.spec, self.max_steps, self.make_args)

    def adapter(self, seed: list[int]) -> Adapter:
        # Gymnasium's own environments draw from `np_random` alone.
        is_gymnasiums = class_of(self.spec).startswith("gymnasium.envs.")
        return Adapter(self.make_env(), self.encoder, seed, seeds_globals=not is_gymnasiums)


def _step_limit_in(args: Mapping[str, Any]) -> dict[str, Any]:
    """To Gymnasium, None is the usual step limit and -1 is none."""
    steps = args.get("max_episode_steps")
    if isinstance(steps, int | float) and (steps == -1 or steps > MAX_STEPS.high):
        steps = MAX_STEPS.high
    return {} if steps is None else {"max_steps": steps}
