"""Blackjack's transition table, worked out from its rules. The deck is infinite."""

from collections import defaultdict
from functools import cache
from itertools import product
from typing import NamedTuple

from qtui.worlds.model import Model, Outcome, make_model

SHAPE = 32, 11, 2
"""The player's sum, the dealer's card, and whether the player has a usable ace."""
ACE = 1
CARDS = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
DEALER_STICKS = 17
NATURAL_PAYS = 1.5


class Hand(NamedTuple):
    total: int
    is_soft: bool = False
    """Whether an ace counts as 11."""
    is_natural: bool = False
    """21 in two cards. It looks like any other soft 21, but may pay differently."""

    def plus(self, card: int) -> "Hand":
        low = self.total - 10 * self.is_soft + card
        is_soft = (self.is_soft or card == ACE) and low <= 11
        return Hand(low + 10 * is_soft, is_soft)


NATURAL = Hand(21, True, True)


def blackjack_model(sab: bool, natural: bool) -> Model:
    """With `sab`, a natural beats any other 21. Without it, `natural` makes its win pay more."""
    hands = [Hand(total, bool(soft)) for total in range(SHAPE[0]) for soft in range(SHAPE[2])]
    states = sorted(product(hands, range(SHAPE[1])), key=lambda state: _row(*state))
    states += [(NATURAL, shown) for shown in CARDS]
    numbers = {state: number for number, state in enumerate(states)}

    def payment(hand: Hand, dealer: Hand) -> float:
        if sab and hand.is_natural and not dealer.is_natural:
            return 1.0
        if hand.total > dealer.total or dealer.total > 21:
            return NATURAL_PAYS if hand.is_natural and natural and not sab else 1.0
        return 0.0 if hand.total == dealer.total else -1.0

    def stick(hand: Hand, shown: int) -> list[Outcome]:
        paid: dict[float, float] = defaultdict(float)
        for dealer, chance in _dealer_ends(Hand(0).plus(shown), True).items():
            paid[payment(hand, dealer)] += chance
        return [Outcome(chance, numbers[hand, shown], pay, True) for pay, chance in paid.items()]

    def hit(hand: Hand, shown: int) -> list[Outcome]:
        drawn = ((hand.plus(card), chance) for card, chance in CARDS.items())
        return [
            Outcome(chance, numbers[new, shown], -1.0 if new.total > 21 else 0.0, new.total > 21)
            for new, chance in drawn
        ]

    outcomes = [
        act(hand, shown) if shown and (12 if hand.is_soft else 4) <= hand.total <= 21 else []
        for hand, shown in states
        for act in (stick, hit)
    ]
    starts: dict[int, float] = defaultdict(float)
    for first, second, shown in product(CARDS, repeat=3):
        hand = _two_cards(Hand(0).plus(first), second)
        starts[numbers[hand, shown]] += CARDS[first] * CARDS[second] * CARDS[shown]
    rows = [_row(*state) for state in states]
    return make_model((max(rows) + 1, 2), outcomes, starts, rows)


def _row(hand: Hand, shown: int) -> int:
    return (hand.total * SHAPE[1] + shown) * SHAPE[2] + hand.is_soft


def _two_cards(first: Hand, second: int) -> Hand:
    hand = first.plus(second)
    return NATURAL if hand.total == 21 else hand


@cache
def _dealer_ends(hand: Hand, is_one_card: bool = False) -> dict[Hand, float]:
    """The chance of each hand that the dealer may stop at."""
    if hand.total >= DEALER_STICKS:
        return {hand: 1.0}
    ends: dict[Hand, float] = defaultdict(float)
    for card, chance in CARDS.items():
        new = _two_cards(hand, card) if is_one_card else hand.plus(card)
        for end, later in _dealer_ends(new).items():
            ends[end] += chance * later
    return ends
