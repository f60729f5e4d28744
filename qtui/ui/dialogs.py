"""One dialog for every question: type an answer, or pick one."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import suppress
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.await_complete import AwaitComplete
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from qtui.errors import QtuiError

T = TypeVar("T")

_ROWS_IN_SIGHT = 12
"""The list's greatest height, in app.tcss."""


class Overlay(ModalScreen[T]):
    """A screen over the dashboard."""

    ALLOW_SELECT = False

    def dismiss(self, result: T | None = None) -> AwaitComplete:
        # A second click or key may find it gone, and would close the screen beneath.
        return super().dismiss(result) if self.is_active else AwaitComplete()


class AnswerInput(Input):
    """Takes a paste of several lines, of which Textual's would keep only the first."""

    check: Callable[[str], Any] | None = None

    def on_paste(self, event: events.Paste) -> None:
        event.prevent_default().stop()
        self.take(event.text)

    def take(self, text: str) -> None:
        if self.check and len(text.strip().splitlines()) > 1:
            with suppress(QtuiError):
                text = str(self.check(text))
        self.replace("/".join(text.strip().splitlines()), *self.selection)


class Ask(Overlay[None]):
    """`submit` acts on the answer. If that raises, the dialog stays open and says why.

    With `check`, any text that it accepts is an answer. Without, typing only narrows the options.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "move(-1)"),
        Binding("down,tab", "move(1)"),
    ]

    def __init__(
        self,
        title: str,
        *,
        submit: Callable[[str], Awaitable[Any]],
        hint: str = "",
        options: Mapping[str, str] | None = None,
        groups: Mapping[str, str] | None = None,
        current: str = "",
        text: str = "",
        pasted: str = "",
        check: Callable[[str], Any] | None = None,
    ) -> None:
        super().__init__()
        self._heading, self._submit, self._hint, self._check = title, submit, hint, check
        self._options, self._current, self._pasted = dict(options or {}), current, pasted
        self._groups, self._shown = groups or {}, list(self._options)
        prompt = "type, or choose below" if check else "type to narrow the list"
        self._input = AnswerInput(text, prompt if options else "", select_on_focus=False)
        self._input.check, self._input.cursor_blink = check, False
        self._list = OptionList()
        self._list.can_focus = False
        self._note = Static(hint, id="hint", markup=False)

    def compose(self) -> ComposeResult:
        box = Vertical(self._input, self._list, self._note)
        box.border_title = Content(self._heading)
        is_long = len(self._options) + len({*self._groups.values()}) > _ROWS_IN_SIGHT
        box.border_subtitle = "↓ for more · " * is_long + "enter accepts · esc cancels"
        yield box

    def on_mount(self) -> None:
        self.set_focus(self._input)
        self._input.cursor_position = len(self._input.value)
        if self._pasted:
            self._input.take(self._pasted)
        self._narrow(self._input.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        self._narrow(event.value)

    def action_move(self, step: int) -> None:
        if self._shown:
            chosen = self._chosen
            at = min(step, 0) if chosen is None else self._shown.index(chosen) + step
            self._highlight(self._shown[at % len(self._shown)])

    @property
    def _chosen(self) -> str | None:
        option = self._list.highlighted_option
        return option.id if option else None

    def _highlight(self, name: str) -> None:
        self._list.highlighted = self._list.get_option_index(name)
        if name == self._shown[0]:
            self._list.scroll_home(animate=False)  # or its heading would stay out of sight

    async def on_input_submitted(self) -> None:
        if (chosen := self._chosen) is not None or self._check:
            await self._answer(self._input.value if chosen is None else chosen)

    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        await self._answer(str(event.option.id))  # the list may have narrowed since the click

    async def _answer(self, answer: str) -> None:
        try:
            follow_up = await self._submit(answer)
        except QtuiError as error:
            self._explain(str(error))
            return
        if self.is_active and isinstance(follow_up, Ask):
            self.app.switch_screen(follow_up)
        else:
            self.dismiss()

    def _narrow(self, typed: str) -> None:
        wanted = typed.strip().lower()
        matches = [name for name in self._options if wanted in name.lower()]
        self._shown = sorted(matches, key=lambda name: not name.lower().startswith(wanted))
        self._list.set_options(self._rows({} if wanted else self._groups))
        self._list.display = bool(self._shown)
        error = ""
        if self._check and wanted:
            try:
                self._check(typed)
            except QtuiError as refusal:
                error = str(refusal)
        is_an_answer = self._check and wanted and not error  # so Enter takes it as it is typed
        if self._shown and not is_an_answer:
            at_current = self._current in self._shown and not wanted
            self._highlight(self._current if at_current else self._shown[0])
        self._explain("" if self._shown else error)

    def _rows(self, groups: Mapping[str, str]) -> Iterator[Option]:
        width, heading = max(map(len, self._shown), default=0), ""
        for name in self._shown:
            if groups.get(name, heading) != heading:
                heading = groups[name]
                yield Option(Text(f"── {heading} ".ljust(width + 52, "─")), disabled=True)
            about = self._options[name]
            yield Option(Text.assemble((name.ljust(width + 2), "bold"), about), id=name)

    def _explain(self, error: str) -> None:
        self._note.update(error or self._hint)
        self._note.set_class(bool(error), "error")
