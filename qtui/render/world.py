"""A world's states, in whichever drawing suits them."""

from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.render.board import Board, Placing
from qtui.render.canvas import Canvas
from qtui.render.chain import draw_chain
from qtui.render.diagram import draw_diagram
from qtui.render.layers import is_read_by_colour
from qtui.render.overview import draw_overview
from qtui.render.process_view import Boxes, ProcessView, draw_list
from qtui.render.routes import routes_of


def draw_world(canvas: Canvas, board: Board) -> Placing | Boxes:
    arrangement = arrangement_of(board.world)
    process = ProcessView(board.layer, board.cursor, board.agent_path.state)
    if not arrangement or arrangement.shape is Shape.MAP:
        is_cramped = is_read_by_colour(board.world) and board.place(canvas).more
        if is_cramped and canvas.palette.has_colour:
            return draw_overview(canvas, process, board.plane) or board.draw(canvas)
        return board.draw(canvas)
    if arrangement.shape is Shape.CHAIN:
        return draw_chain(canvas, process, arrangement.plane.states[0])
    is_small = arrangement.shape is Shape.DIAGRAM
    if is_small and (routes := routes_of(board.world, canvas.width, canvas.height)):
        return draw_diagram(canvas, process, routes)
    return draw_list(canvas, process, board.keep_in_view or 0, board.origin[0])
