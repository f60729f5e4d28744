"""Makes docs/settings.md from the settings themselves: `make reference`."""

from qtui import Settings
from qtui.agents import METHODS
from qtui.config.registry import GROUPS
from qtui.worlds import KINDS
from tests.terminal import ROOT

PAGE = ROOT / "docs" / "settings.md"
INTRODUCTION = """\
# Settings

<!-- Made by `make reference`. To change it, change the setting. -->

Each is a flag, a TOML key and a keyword of `Settings`; write the last two with underscores. All but
`report-every` and `mark` are in the form too. The defaults here are Q-learning's on the 4x4 lake.
Other [worlds](worlds.md#defaults) and [methods](methods.md) have their own. A **live** setting may
change during a run; but `sweeping` and `dyna-q` remember shaped rewards, so their shaping may not.
"""


def used_by(setting):
    agents = [name for name, method in METHODS.items() if setting in method.settings]
    if len(agents) > len(METHODS) / 2:
        others = [name for name in METHODS if name not in agents]
        return f" Not for {', '.join(others)}." if others else ""
    worlds = [
        kind.family.replace("Gymnasium", "your own")
        for kind in KINDS.values()
        if setting in kind.settings
    ]
    return f" For {', '.join(agents + worlds)}." if agents + worlds else ""


def page():
    lines, usual = [INTRODUCTION], Settings()
    for group, settings in GROUPS.items():
        lines += [
            f"## {group}\n",
            "| Flag | Takes | Default | Live | Meaning |",
            "|---|---|---|---|---|",
        ]
        for setting in settings:
            flag = f"`--{setting.key}`" + f", `--no-{setting.key}`" * (setting.kind is bool)
            takes = "" if setting.kind is bool else setting.accepts
            cells = (
                flag,
                takes,
                setting.show(usual[setting]),
                "yes" * setting.live,
                setting.help + used_by(setting),
            )
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page())
