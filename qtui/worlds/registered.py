"""A world that is a Gymnasium environment, made from its registration."""

from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium

from qtui.settings import Values
from qtui.settings.shared import ENV, ENV_ARG, MAX_STEPS
from qtui.worlds.adapter import Adapter, make_env
from qtui.worlds.base import World
from qtui.worlds.registration import class_of, find_spec, is_built_in

_OF_MAKE = ("max_episode_steps", "disable_env_checker")


class RegisteredWorld(World):
    arguments: ClassVar[Mapping[str, str]] = {}
    """Arguments of `gymnasium.make` that are settings here, each with the setting's name."""

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.spec = find_spec(self.env_id)
        given = self.spec.kwargs | values[ENV_ARG]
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
        rest = {key: value for key, value in args.items() if key not in (*cls.arguments, *_OF_MAKE)}
        if len(rest) == len(args):
            return dict(chosen)
        named = {cls.arguments.get(key) for key in args}
        meant = {k: v for k, v in cls.settings_in(spec.kwargs | args).items() if k in named}
        return {**chosen, **meant, **_step_limit_in(args), "env_arg": rest}

    @property
    def make_args(self) -> dict[str, Any]:
        return self.env_args

    def make_env(self) -> gymnasium.Env[Any, Any]:
        """The real Gymnasium environment."""
        return make_env(self.spec, self.max_steps, self.make_args)

    def adapter(self, seed: list[int]) -> Adapter:
        is_tidy = class_of(self.spec).startswith("gymnasium.envs.")  # it draws from np_random alone
        return Adapter(self.make_env(), self.encoder, seed, seeds_globals=not is_tidy)


def _step_limit_in(args: Mapping[str, Any]) -> dict[str, Any]:
    """To Gymnasium, None is the usual step limit and -1 is none."""
    steps = args.get("max_episode_steps")
    if isinstance(steps, int | float) and (steps == -1 or steps > MAX_STEPS.high):
        steps = MAX_STEPS.high
    return {} if steps is None else {"max_steps": steps}
