"""The dashboard's keys. The footer, the help and the command palette are all made from these."""

from textual.binding import Binding, BindingType


def _key(
    keys: str, action: str, help: str, footer: str = "", display: str | None = None
) -> Binding:
    return Binding(keys, action, footer or help, bool(footer), display, tooltip=help)


TRAIN: list[BindingType] = [
    _key("space", "toggle_run", "Run or pause", "run"),
    _key("s", "order(0)", "One step", "step"),
    _key("e", "order(1)", "One episode", "episode"),
    _key("E", "order(100)", "A hundred episodes"),
    _key("plus,equals_sign", "speed(1)", "Faster, up to flat out", "speed", "+"),
    _key("minus,underscore", "speed(-1)", "Slower, to a step a second", display="-"),
    _key("f", "focus_panel(4)", "Go to the settings form", "form"),
    _key("c", "compare", "Compare over many seeds", "compare"),
    _key("T", "tune", "Search for better settings"),
    _key("g", "demonstrate", "Watch a greedy episode", "greedy"),
    _key("u", "take_back", "Undo a step or an episode", "undo"),
    _key("r", "restart", "Restart; a ghost curve stays", "restart"),
    _key("m", "steer", "Steer the agent yourself", "steer"),
    _key("p", "plan", "Value or policy iteration", "plan"),
    _key("i", "edit_map", "Edit the map", "edit"),
    _key("a", "remedy", "Apply the diagnosis's remedy"),
    _key("w", "write", "Write a run, table or figure", "write"),
    _key("o", "open", "Open a run or a table", "open"),
]
LOOK: list[BindingType] = [
    _key("v", "next_layer", "Value, visits, error, optimal", "layer"),
    _key("z", "zoom", "Zoom the panel in focus", "zoom"),
    _key("1", "focus_panel(1)", "Focus a panel; or Tab", display="1-4"),
    *(Binding(key, f"focus_panel({key})", show=False) for key in "234"),
    _key("escape", "back", "Back to the learner's grid", display="esc"),
    _key("t", "app.switch_theme", "Light or dark"),
    _key("ctrl+l", "app.redraw", "Draw the screen again"),
]
COMPARE: list[BindingType] = [
    _key("enter", "take", "Take this row to the dashboard", "take"),
    _key("right,l,tab,s", "turn(1)", "Next curve, or the heat map", "curve", "←→"),
    _key("b", "next_measure", "Judge by the next measure", "judge by"),
    _key("c,v", "vary", "Choose what to vary", "vary"),
    _key("space", "cancel", "Stop; keep what has finished"),
    _key("w", "write", "Write a figure, CSV or JSON", "write"),
    _key("escape", "dismiss(None)", "Back to the dashboard", "back", "esc"),
    _key("down,j", "move(1)", "Choose a row", display="↑↓"),
    Binding("up,k", "move(-1)", show=False),
    Binding("left,h,shift+tab", "turn(-1)", show=False),
]
TUNE: list[BindingType] = [
    _key("enter", "take", "Put the best in the form", "take"),
    _key("space", "cancel", "Stop; keep the best so far", "stop"),
    _key("b", "next_measure", "Search by another measure", "judge by"),
    _key("w", "write", "Write the settings or a figure", "write"),
    _key("escape", "dismiss(None)", "Back to the dashboard", "back", "esc"),
]
# These three only label the footer in their modes. They run no action.
STEERING = [
    Binding("up", "", "move", key_display="arrows, 0-9"),
    Binding("escape", "", "stop steering"),
]
READING = [Binding("escape", "", "stop reading")]
PLANNING = [
    Binding("s", "", "sweep"),
    Binding("p", "", "next planner"),
    Binding("escape", "", "learner"),
    Binding("e", "", show=False),  # a planner has no episodes
]
UNLISTED: list[BindingType] = [
    Binding("tab", "next_panel(1)", show=False),
    Binding("shift+tab", "next_panel(-1)", show=False),
]
ALWAYS: list[BindingType] = [
    _key("colon,ctrl+p", "app.commands", "Find a command; or ctrl+p", display=":"),
    _key("question_mark", "app.help", "List the keys", "help", "?"),
    _key("q", "app.quit", "Autosave and quit; or ctrl+c", "quit"),
]
