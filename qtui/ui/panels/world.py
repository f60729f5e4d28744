"""Panel 1: the world, with the policy drawn on it."""

from itertools import combinations
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Size

from qtui.analysis.plane import has_choice_of_axes, next_plane, oriented, plane_through
from qtui.lab.session import Session
from qtui.render.ansi import Picture, draw_picture, read_picture, size_of
from qtui.render.board import Board, Placing
from qtui.render.bodies import draw_body
from qtui.render.canvas import Canvas, shorten
from qtui.render.process_view import Boxes
from qtui.render.ramp import draw_ramp
from qtui.render.world import draw_world
from qtui.ui.drawn import draw_tag
from qtui.ui.layout import LEAST_MAP, LEAST_SCENERY, PICTURE_GAP
from qtui.ui.panels.base import Panel
from qtui.worlds import World
from qtui.worlds.layout import Hill, Plane, Track

MOVES: list[BindingType] = [
    Binding("up,k", "move(-1, 0)", "Move the cursor; or hjkl", show=False, key_display="arrows"),
    Binding("down,j", "move(1, 0)", show=False),
    Binding("left,h", "move(0, -1)", show=False),
    Binding("right,l", "move(0, 1)", show=False),
]


class WorldPanel(Panel):
    hotkey = "1"
    BINDINGS: ClassVar[list[BindingType]] = [
        *MOVES,
        Binding(
            "right_square_bracket", "page(1)", "Next plane of states", show=False, key_display="[ ]"
        ),
        Binding("left_square_bracket", "page(-1)", show=False),
        Binding("x", "next_axes", "Map two other axes", show=False),
    ]
    _placing: Placing | Boxes | None = None
    _corner = 0, 0
    _picture_size: tuple[object, int, int] = None, 0, 0

    @property
    def plane(self) -> Plane:
        return plane_through(self.view.world, self.view.anchor, self.view.axes)

    def draw(self, canvas: Canvas) -> None:
        view, layout = self.view, self.view.world.layout
        scene, layer = view.snapshot.scene, view.layer()
        inside = self.frame(canvas, layout.title)
        if layout.scenery:
            x, y = self._draw_scenery(inside, layout.scenery)
        else:
            x, y = self._draw_picture(inside)
        if y >= inside.height:
            self._placing = None
            draw_tag(canvas, canvas.height - 1, "z adds the map")
            draw_tag(canvas, 0, "steering" * view.steering)
            return
        area = inside.part(x, y)
        if caption := self._caption(area.width):
            area.align(
                "centre", area.height - 1, shorten(caption, area.width), canvas.palette.muted
            )
            area = area.part(0, 0, height=area.height - 1)
        origin = self._placing.origin if self._placing else (0, 0)
        board = Board(layer, self.plane, scene.agent_path, view.cursor, view.anchor, origin)
        self._placing, self._corner = draw_world(area, board), (x + 1, y + 1)
        draw_ramp(canvas, layer)
        marks = self._placing.marks if isinstance(self._placing, Placing) else ""
        tag = " ".join(filter(None, (marks, self._tag(self._placing.more, canvas.width))))
        draw_tag(canvas, 0, tag.replace("more ", "") if marks else tag)

    def _draw_scenery(self, inside: Canvas, scenery: Track | Hill) -> tuple[int, int]:
        """The moving body, beside the map or above it. Returns where the map is to start."""
        body = self.view.snapshot.scene.agent_path.body
        if inside.width > max(3 * inside.height, 60):
            x = inside.width * 2 // 5
            height = min(inside.height, x // 3)
            draw_body(inside.part(1, (inside.height - height) // 2, x - 3, height), scenery, body)
            return x, 0
        labels, rows = 2, len(self.plane.states)
        room = inside.height - labels - max(inside.height // 3, LEAST_SCENERY)
        if room < rows <= inside.height - labels - LEAST_SCENERY:
            room = rows  # a lower picture is better than a map that scrolls
        y = inside.height - labels - (room // rows * rows if rows <= room else room)
        draw_body(inside.part(0, 0, height=y), scenery, body)
        return 0, y

    def _own_picture(self) -> Picture:
        view, snapshot = self.view, self.view.snapshot
        is_selected = not (view.follows or view.steering) and snapshot.selected_picture
        return read_picture(snapshot.selected_picture if is_selected else snapshot.picture)

    def measure_picture(self) -> Size:
        """The largest so far, so that the map keeps still."""
        width, height = size_of(self._own_picture())
        if self._picture_size[0] is self.view.world:
            width, height = max(width, self._picture_size[1]), max(height, self._picture_size[2])
        self._picture_size = self.view.world, width, height
        return Size(width, height)

    def _draw_picture(self, inside: Canvas) -> tuple[int, int]:
        """The environment's own text: beside the map, above it, or in its place."""
        picture, (width, height) = self._own_picture(), self.measure_picture()
        if not width or width > inside.width or height > inside.height:
            return 0, 0
        rows, columns = self.plane.states.shape
        gap = int(inside.height - height > rows + 1)
        beside, below = inside.width - width - PICTURE_GAP, inside.height - height - gap
        whole_width = columns + max(map(len, self.plane.row_labels), default=-1) + 1
        fits_below = below >= min(LEAST_MAP.height, rows + 1)
        fits_beside = beside >= LEAST_MAP.width or (beside >= whole_width and not fits_below)
        # Whichever leaves the larger tiles. A cell is twice as tall as it is wide.
        tile_beside = min(beside / columns / 2, (inside.height - 1) / rows) * fits_beside
        tile_below = min(inside.width / columns / 2, (below - 1) / rows) * fits_below
        x, y = (inside.width - width) // 2, (inside.height - height) // 2
        start = 0, inside.height if picture else 0
        if tile_beside > max(tile_below, 0):
            x, start = 1, (width + PICTURE_GAP, 0)
        elif tile_below > 0:
            y, start = 0, (0, height + gap)
        draw_picture(inside.part(x, y), picture)
        return start

    def _tag(self, more: str, width: int) -> str:
        if self.view.steering:
            return "steering"
        table = self.view.snapshot.scene.table
        if not table.world.is_bucketed:
            return f"more {more}" if more else ""
        share = f"{table.share_visited:.0%}"
        if width >= 50:
            return f"{share} of buckets visited" + (f" · more {more}" if more else "")
        tag = f"{share} seen {more}".strip()
        fits = len(table.world.layout.title + tag) + 8 <= width
        return tag if fits or not more else f"{share} {more}"

    def _caption(self, width: int) -> str:
        view, world = self.view, self.view.world
        if captions := world.layout.captions:
            return captions[width < 44].format(*world.labels(view.anchor))
        if world.layout.chart or len(world.axes) == 1:
            return ""
        if not has_choice_of_axes(world):
            held = world.describe(view.anchor, without=(0, 1))
            return f"at {held}" if held else ""
        down, across = (world.axes[axis].name for axis in view.axes)
        held = world.describe(view.anchor, without=view.axes)
        caption = f"↕ {down}  ↔ {across}"
        longer = f"{caption}  at {held}" if held else caption
        shortest = f"↕{down} ↔{across}"
        return next((each for each in (longer, caption) if len(each) <= width), shortest)

    def action_move(self, down: int, across: int) -> None:
        view = self.view
        if not view.steering:
            plane = self.plane
            view.select(
                plane.moved(view.cursor if plane.find(view.cursor) else view.anchor, down, across)
            )
            return
        offsets = [action.offset for action in view.world.actions]
        self._steer(offsets.index((down, across)) if (down, across) in offsets else None)

    def on_key(self, event: events.Key) -> None:
        if self.view.steering and event.key.isascii() and event.key.isdecimal():
            event.stop()
            self._steer(int(event.key))

    def _steer(self, action: int | None) -> None:
        if action is not None and action < len(self.view.world.actions):
            self.view.follows = True
            self.worker.send(Session.when_ready, Session.steer, action)
        else:
            self.view.tell(f"There is no such action here. {steering_help(self.view.world)}", True)

    def action_page(self, direction: int) -> None:
        view = self.view
        view.select(next_plane(view.world, view.anchor, view.axes, direction))

    def action_next_axes(self) -> None:
        view = self.view
        used = [index for index, axis in enumerate(view.world.axes) if axis.size > 1]
        if not has_choice_of_axes(view.world) or len(used) < 3:
            view.tell("This world has no other axes to map.")
            return
        pairs = [oriented(view.world, *pair) for pair in combinations(used, 2)]
        view.axes = pairs[(pairs.index(view.axes) + 1) % len(pairs)]
        view.changed()

    def on_click(self, event: events.Click) -> None:
        x, y = event.x - self._corner[0], event.y - self._corner[1]
        if self._placing and (state := self._placing.state_at(x, y)) is not None:
            self.view.select(state)

    def on_mouse_scroll_down(self) -> None:
        self.view.select(self.plane.moved(self.view.anchor, 1, 0))

    def on_mouse_scroll_up(self) -> None:
        self.view.select(self.plane.moved(self.view.anchor, -1, 0))


def steering_help(world: World) -> str:
    return "  ".join(f"{number} {action.name}" for number, action in enumerate(world.actions[:10]))
