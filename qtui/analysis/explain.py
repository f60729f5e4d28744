"""Steps and states in words. The numbers come from the update itself, and are only worded here."""

from itertools import product
from typing import NamedTuple

from qtui.agents.base import Holds
from qtui.agents.choice import DRAWN, EXPLORED, GREEDY, STEERED, TIED
from qtui.analysis.table_view import TableView
from qtui.text import brief, counted
from qtui.training.loop import StepRecord
from qtui.training.run import Run
from qtui.worlds import World
from qtui.worlds.layout import END
from qtui.worlds.model import Outcome

LINE_WIDTH = 78
_REASONS = {
    GREEDY: "exploited",
    TIED: "exploited, a tie",
    EXPLORED: "explored",
    DRAWN: "drawn by its odds",
    STEERED: "steered",
}


class Destination(NamedTuple):
    chance: float
    state: int
    ending: str = ""
    """For an episode that ends in a state where others go on, as a hand of cards does."""


def percent(chance: float) -> str:
    return "<1%" if 0 < chance < 0.005 else f"{chance:.0%}"


def destinations(world: World, state: int, action: int) -> list[Destination]:
    """Where an action leads, the likeliest first."""
    chances: dict[tuple[int, str], float] = {}
    for outcome in world.model.outcomes(state, action):
        key = outcome.next_state, ""
        if outcome.ended and world.playable[outcome.next_state]:
            key = state, f"end {'+' * (outcome.reward > 0)}{brief(outcome.reward)}"
        elif outcome.ended and not world.layout.is_grid:  # many states go by one word, like "bust"
            word = word_of(world, outcome.next_state)
            key = next((k for k in chances if not k[1] and word_of(world, k[0]) == word), key)
        chances[key] = chances.get(key, 0) + outcome.chance
    found = (Destination(chance, *key) for key, chance in chances.items())
    return sorted(found, key=lambda each: -round(each.chance, 9))


def word_of(world: World, state: int) -> str:
    """For a state in which the agent never acts. An ending that the user named goes by its name."""
    word, names = world.layout.word(state), world.layout.names
    return names[state] if word and names else word


def destination_names(world: World, state: int, found: list[Destination]) -> list[str]:
    """Short names. An axis that does not change is left out, and a shared change is told once."""
    words = [each.ending or word_of(world, each.state) for each in found]
    places = [each.state for each, word in zip(found, words, strict=True) if not word]
    if short_name(world, state) != world.describe(state):
        return [word or name_of(world, each.state) for each, word in zip(found, words, strict=True)]
    names, before = [], world.labels(state)
    shared = [len(set(seen)) == 1 for seen in zip(*map(world.labels, places), strict=True)]
    for each, word in zip(found, words, strict=True):
        if word or each.state == state:
            names.append(word or "stays")
            continue
        labels = world.labels(each.state)
        same = [axis for axis, label in enumerate(labels) if shared[axis] and label == before[axis]]
        names.append(world.describe(each.state, without=same))
        before = labels
    return names


def name_of(world: World, state: int) -> str:
    """Its name, if it has one that is short enough for a sentence; or else its number."""
    return short_name(world, state) or str(state)


def title_of(world: World, state: int) -> str:
    name = name_of(world, state)
    return name if any(map(str.isalpha, name)) else f"State {name}"


def short_name(world: World, state: int) -> str:
    """Empty for a state that has only a number, or whose name is a list of buckets."""
    return "" if world.is_bucketed else world.state_name(state)


def explain_move(world: World, last_step: StepRecord) -> str:
    step = last_step.step
    name = action_name(world, step.action)
    choice = f"chose {name} ({_REASONS[last_step.reason]})" if world.actions[1:] else name
    parts = [f"{title_of(world, step.state)}: {choice}"]
    made = world.move_made(step.state, step.action, step.next_state, step.earned)
    if made != step.action:
        parts.append(f"slipped {world.actions[made].glyph}")
    place, is_named = name_of(world, step.next_state), short_name(world, step.next_state)
    if step.ended:
        word = _word_in_brackets(world, step.next_state)
        if is_named and world.layout.terrain.get(step.next_state) is END and not world.axes[1:]:
            word = f" at {place}"
        parts.append(f"ended{word}" if is_named else f"ended at {place}{word}")
    elif mishap := world.mishap(step.earned):
        parts.append(f"{mishap}, back to {place}")
    else:
        parts.append("stayed" if step.next_state == step.state else f"reached {place}")
    # A name may have commas of its own, and may not fit, so it comes last.
    parts.insert(len(parts) - bool(is_named), f"reward {brief(step.earned)}")
    if step.last and not step.ended:
        parts.append("timed out")
    return ", ".join(parts)


def explain_update(run: Run, other_cells: int | None) -> str:
    """`other_cells` is how many more the step changed, if that is known."""
    step, _, update = run.last_step
    method, gamma = run.settings.method, run.settings_at(run.steps - 1).gamma
    if not update.made:
        return method.waits
    numbers = {**update._asdict(), "reward": step.reward, "gamma": gamma}
    numbers["weighted"] = update.alpha * step.reward
    if update.alpha:
        numbers["tries"] = round(1 / update.alpha)
        numbers["target"] = round(update.old + (update.new - update.old) / update.alpha, 9)
    letter = "P" if method.holds is Holds.PROBABILITIES else "Q"
    form = (step.last and not step.ended and method.explains_time_out) or method.explains
    state, action = run.taken_at(max(step.time - method.steps_back(run.settings), 0))
    glyph, name = run.world.actions[action].glyph, short_name(run.world, state)
    labels = action_name(run.world, action), glyph
    cells = [f"{name}; {each}" if name else f"{state},{each}" for each in labels]
    cells += [f"s,{glyph}"] * bool(name)
    for cell, digits in product(cells, (4, 3)):
        sentence = form.format(
            cell=f"{letter}({cell})",
            others="other cells" if other_cells is None else counted(other_cells, "other cell"),
            **{name: brief(number, digits) for name, number in numbers.items()},
        )
        if len(sentence) <= LINE_WIDTH:
            break
    return sentence.replace("− -", "+ ")


def explain_state(table: TableView, state: int, width: int = LINE_WIDTH) -> tuple[str, str]:
    """Two lines: which state it is; and its greedy action, with where that leads."""
    world, heading = table.world, _heading(table, state, width)
    if word := world.layout.word(state):
        return heading, f"{word.capitalize()}: the agent never acts here."
    if not table.known[state]:
        return heading, f"Nothing has been learned here yet, so it has no {mark_of(world)}."
    action, verdict = int(table.policy[state]), _verdict(table, state)
    if not world.exact:
        return heading, f"{verdict}, at {brief(table.values[state])}."
    results = world.model.outcomes(state, action)
    if len(results) == 1 and not world.mishap(results[0].reward):
        place = results[0].next_state
        if results[0].ended and world.playable[place]:
            return heading, f"{verdict}. It ends the episode, with {brief(results[0].reward)}."
        return (
            heading,
            f"{verdict}. It leads to {name_of(world, place)}{_word_in_brackets(world, place)}.",
        )
    is_repeated = world.actions[action].offset or verdict.count(" is ") != 1
    opening = f"{verdict}. {action_name(world, action) if is_repeated else 'It'} gives "
    return heading, _with_outcomes(opening, world, state, action, width)


def mark_of(world: World) -> str:
    """What a state shows once the agent has been there."""
    if len(world.actions) == 1:
        return "value"
    return "arrow" if any(action.offset for action in world.actions) else "action"


def _heading(table: TableView, state: int, width: int) -> str:
    world = table.world
    name, title = short_name(world, state), title_of(world, state)
    # A name that only spells out the axes needs no second telling.
    about = f"state {state}" if name == world.describe(state) else world.describe(state)
    about = "" if about == title.lower() and not name else f" ({about})"
    if world.layout.word(state):
        return title + about
    visits = int(table.visits[state].sum())
    heading = f"{title}: {counted(visits, 'visit')}{about}" if visits else title + about
    if forbidden := (~table.allows(state)).nonzero()[0].tolist():
        heading += f". Forbidden: {_action_list(world, forbidden)}"
        if len(heading) > width:
            heading = heading.replace(about, "")
    return heading


def _verdict(table: TableView, state: int) -> str:
    """Which actions are greedy, and whether another is better."""
    world, action = table.world, int(table.policy[state])
    if len(world.actions) == 1:
        return f"{action_name(world, action)} is the only action"
    tied = table.greedy(state).nonzero()[0].tolist()
    if len(tied) == 1:
        verdict = f"{action_name(world, action)} is greedy"
    else:
        verdict = f"{_action_list(world, tied)} tie"
    if table.optimal is None:
        return verdict
    if table.optimal_actions(state)[action]:
        return f"{verdict} and optimal" if len(tied) == 1 else verdict
    row = table.optimal[state]
    better = action_name(world, int(row.argmax()))
    return f"{verdict}; {better} is {brief(row.max() - row[action], 2)} better"


def _with_outcomes(opening: str, world: World, state: int, action: int, width: int) -> str:
    """The opening words, and as many of the action's outcomes as fit, the likeliest first."""
    is_named = bool(short_name(world, state))
    if world.layout.is_grid and not is_named:
        outcomes = world.model.outcomes(state, action)
        outcomes.sort(key=lambda outcome: -round(outcome.chance, 9))
        parts = [_outcome(world, state, action, outcome) for outcome in outcomes]
    else:
        found = destinations(world, state, action)
        parts = [
            f"{percent(each.chance)} {'to ' * words.isdecimal()}{words}"
            for each, words in zip(found, destination_names(world, state, found), strict=True)
        ]
    separator = "; " if is_named else ", "
    if len(opening + separator.join(parts)) > width and world.layout.is_grid:
        parts = [part.replace(" to ", " ") for part in parts]
    for count in range(min(len(parts), width // 6), 0, -1):
        more = [f"{len(parts) - count} more"] if count < len(parts) else []
        if len(sentence := opening + separator.join(parts[:count] + more)) <= width:
            break
    return sentence


def action_name(world: World, action: int) -> str:
    glyph, name, offset = world.actions[action][:3]
    return glyph if offset else name


def _action_list(world: World, actions: list[int]) -> str:
    """Their names if those are short, or else glyphs. A long unbroken run is given by its ends."""
    names = ", ".join(action_name(world, action) for action in actions)
    if len(names) <= 24 and len(actions) <= 4 and not world.layout.is_grid:
        return names
    glyphs = [world.actions[action].glyph for action in actions]
    if len(actions) > 4 and actions[-1] - actions[0] == len(actions) - 1 and glyphs[0].isdecimal():
        return f"{glyphs[0]} to {glyphs[-1]}"
    return " ".join(glyphs if len(glyphs) <= 8 else [*glyphs[:6], f"and {len(glyphs) - 6} more"])


def _outcome(world: World, state: int, action: int, outcome: Outcome) -> str:
    place = outcome.next_state
    made = world.actions[world.move_made(state, action, place, outcome.reward)].glyph
    if world.mishap(outcome.reward):
        return f"{outcome.chance:.0%} {made} a fall"
    if place == state:
        return f"{outcome.chance:.0%} stay put"
    return f"{outcome.chance:.0%} {made} to {world.layout.word(place) or place}"


def _word_in_brackets(world: World, state: int) -> str:
    return f" ({word})" if (word := world.layout.word(state)) else ""
