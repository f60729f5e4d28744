"""The dialogs that write and open files."""

from collections.abc import Awaitable, Callable
from itertools import islice
from pathlib import Path

from qtui.errors import QtuiError, about_file
from qtui.files.atomic import check_writable, replacing
from qtui.files.autosave import autosave_folder, autosaves
from qtui.files.run_file import SUFFIX
from qtui.lab.worker import Worker
from qtui.text import counted, user_path
from qtui.ui.dialogs import Ask
from qtui.ui.view import View

_OPENS = (SUFFIX, ".npy", ".csv", ".pkl")
_MOST_LISTED = 30
_IN_SIGHT = 6
"""Files listed above the autosaves, so that the newest of those need no scrolling."""


def write_run(worker: Worker) -> Ask:
    offered = {
        f"run{SUFFIX}": "the whole run, to go on with later",
        "table.npy": "the table, for NumPy",
        "table.csv": "the table, for a spreadsheet",
        "table.pkl": "the table, as the Hugging Face course has it",
        "settings.toml": "the settings, for --config",
        "figure.png": "policy, values and curves; or .svg, .pdf",
    }

    async def write(path: Path) -> None:
        from qtui.lab import file_commands

        await worker.ask(file_commands.write, path)

    return ask_for_output("Write", offered, write, SUFFIX)


def write_map(view: View, rows: tuple[str, ...]) -> Ask:
    async def write(path: Path) -> None:
        with replacing(path) as file:
            file.write("".join(f"{row}\n" for row in rows).encode())
        view.tell(f"Wrote {path}. Use it with --map.")

    return ask_for_output(
        "Save the map",
        {f"{view.world.layout.title.lower()}.txt": "a row of tiles on each line"},
        write,
        ".txt",
    )


def ask_for_output(
    title: str, offered: dict[str, str], write: Callable[[Path], Awaitable[None]], suffix: str
) -> Ask:
    """Asks for a path, and asks again before it replaces a file."""

    async def submit(text: str) -> Ask | None:
        path = _path(text)
        path = path if path.suffix else path.with_name(path.name + suffix)
        check_writable(path)

        async def decide(choice: str) -> Ask | None:
            if choice == "no":
                return ask_for_output(title, offered, write, suffix)
            await write(path)
            return None

        if not path.exists():
            return await decide("yes")
        options = {"no": "choose another name", "yes": "overwrite it"}
        return Ask("Overwrite?", hint=f"{path} already exists.", options=options, submit=decide)

    hint = f"The extension decides the format. The folder is {Path.cwd()}"
    return Ask(title, hint=hint, options=offered, check=_path, submit=submit)


def open_file(worker: Worker) -> Ask:
    with_suffix = (path for path in islice(Path().glob("*.*"), 5000) if path.suffix in _OPENS)
    names = sorted(map(str, with_suffix))[:_MOST_LISTED]
    saved = {
        path.stem: f"{header.title}, {counted(header.position.episode, 'episode')}"
        for path, header in islice(autosaves(), _MOST_LISTED)
    }

    async def submit(text: str) -> None:
        from qtui.lab import file_commands

        path = autosave_folder() / (text + SUFFIX) if text in saved else _path(text)
        await worker.ask(file_commands.open_file, path)

    def check(text: str) -> None:
        with about_file(path := _path(text)):
            path.stat()

    options = dict.fromkeys(names[:_IN_SIGHT], "") | saved | dict.fromkeys(names, "")
    hint = "A run, or a table for this world as .npy, .csv or .pkl. Dated ones are autosaves."
    return Ask("Open", hint=hint, options=options, check=check, submit=submit)


def _path(text: str) -> Path:
    text = text.strip()
    if not Path(text).name or not text.isprintable():
        raise QtuiError("Type the name of a file.")
    return user_path(text)
