"""How far the reading of an environment has come."""

from dataclasses import dataclass


@dataclass
class Progress:
    states: int = 0
    calls: int = 0
    is_checking: bool = False

    def __str__(self) -> str:
        doing = "Checking its table" if self.is_checking else "Reading its odds"
        return f"{doing}: {self.states:,} states, {self.calls:,} calls"
