"""Worlds of moving bodies, seen through buckets."""

from typing import ClassVar

from qtui.settings import Values
from qtui.worlds.buckets import BUCKETING, bucket_encoder, cut_into_buckets
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.spaces import Encoder


class ControlWorld(RegisteredWorld):
    """Its compiled copy keeps the true observation in an array called `body`."""

    settings = BUCKETING
    bounds: ClassVar[dict[str, tuple[float, float]]]

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.buckets, self.axes = cut_into_buckets(values, [*self.bounds], [*self.bounds.values()])
        # The compiled copy knows only the standard physics.
        self.through_gymnasium |= bool(self.env_args)
        self.title = f"{self.family} {'x'.join(map(str, self.shape))}"
        self.check_size("Use fewer buckets.")

    @property
    def encoder(self) -> Encoder:
        return bucket_encoder(self.buckets)
