"""Steps and states in words. The numbers come from the update itself, and are only worded here."""

from qtui.agents.base import Holds
from qtui.agents.choice import DRAWN, EXPLORED, GREEDY, STEERED, TIED
from qtui.analysis.table_view import TableView
from qtui.text import brief, counted
from qtui.training.loop import StepRecord
from qtui.training.run import Run
from qtui.worlds import World
from qtui.worlds.model import Outcome

_LINE = 78
_REASONS = {
    GREEDY: "exploited",
    TIED: "exploited, a tie",
    EXPLORED: "explored",
    DRAWN: "drawn by its odds",
    STEERED: "steered",
}


def explain_move(world: World, last_step: StepRecord) -> str:
    step = last_step.step
    chosen = world.actions[step.action]
    name = chosen.glyph if chosen.offset else chosen.name
    parts = [f"State {step.state}: chose {name} ({_REASONS[last_step.reason]})"]
    made = world.move_made(step.state, step.action, step.next_state, step.earned)
    if made != step.action:
        parts.append(f"slipped {world.actions[made].glyph}")
    if step.ended:
        parts.append(f"ended at {step.next_state}{_word_for(world, step.next_state)}")
    elif mishap := world.mishap(step.earned):
        parts.append(f"{mishap}, back to {step.next_state}")
    else:
        parts.append("stayed" if step.next_state == step.state else f"reached {step.next_state}")
    parts.append(f"reward {brief(step.earned)}")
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
    for digits in (4, 3):
        sentence = form.format(
            cell=f"{letter}({step.state},{run.world.actions[step.action].glyph})",
            others="other cells" if other_cells is None else counted(other_cells, "other cell"),
            **{name: brief(number, digits) for name, number in numbers.items()},
        )
        if len(sentence) <= _LINE:
            break
    return sentence.replace("− -", "+ ")


def explain_state(table: TableView, state: int) -> tuple[str, str]:
    world = table.world
    heading = f"State {state} ({world.describe(state)})"
    if word := world.layout.word(state):
        return heading, f"{word.capitalize()}: the agent never acts here."
    if visits := int(table.visits[state].sum()):
        heading = f"State {state}: {counted(visits, 'visit')} ({world.describe(state)})"
    if not table.known[state]:
        return heading, "Nothing has been learned here yet, so it has no arrow."
    action = int(table.policy[state])
    tied = [world.actions[index].glyph for index in table.greedy(state).nonzero()[0]]
    verdict = (
        f"{world.actions[action].glyph} is greedy" if len(tied) == 1 else f"{' '.join(tied)} tie"
    )
    if table.optimal is not None:
        row = table.optimal[state]
        if table.optimal_actions(state)[action]:
            verdict += " and optimal" if len(tied) == 1 else ""
        else:
            better = world.actions[int(row.argmax())].glyph
            verdict += f"; {better} is {brief(row.max() - row[action], 2)} better"
    if not world.exact:
        return heading, f"{verdict}, at {brief(table.values[state])}."
    results = world.model.outcomes(state, action)
    if len(results) == 1 and not world.mishap(results[0].reward):
        place = results[0].next_state
        return heading, f"{verdict}. It leads to {place}{_word_for(world, place)}."
    chances = ", ".join(_outcome(world, state, action, result) for result in results)
    sentence = f"{verdict}. {world.actions[action].glyph} gives {chances}"
    return heading, sentence if len(sentence) <= _LINE else sentence.replace(" to ", " ")


def _outcome(world: World, state: int, action: int, outcome: Outcome) -> str:
    place = outcome.next_state
    made = world.actions[world.move_made(state, action, place, outcome.reward)].glyph
    if world.mishap(outcome.reward):
        return f"{outcome.chance:.0%} {made} a fall"
    if place == state:
        return f"{outcome.chance:.0%} stay put"
    return f"{outcome.chance:.0%} {made} to {world.layout.word(place) or place}"


def _word_for(world: World, state: int) -> str:
    return f" ({word})" if (word := world.layout.word(state)) else ""
