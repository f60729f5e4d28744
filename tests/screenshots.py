"""Remakes screenshots/ by driving the real program: `make screenshots`."""

import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

import qtui
from tests.terminal import ROOT, Terminal

FOLDER = ROOT / "screenshots"
WIDTH, HEIGHT, MARGIN = 10, 20, 8
PAPER, INK = "#0e131b", "#d5dde8"
# Blocks as fractions of a cell, from the top. Drawn rather than typeset, so that they join up.
BLOCKS = {char: (1 - eighths / 8, 1) for eighths, char in enumerate("▁▂▃▄▅▆▇█", 1)} | {
    "▀": (0, 0.5)
}
DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))

FIGURES = "n-step-walk", "max-bias"

# A step is keys to press, or else a pattern to wait for.
TRAINED = ("space", "/episodes done", "s s s s s s s", "/chose")
SCENES = {
    "dashboard": ((80, 24), ("--episodes", 3000), TRAINED),
    "large": (
        (160, 48),
        ("--episodes", 2000, "--alpha", 0.5),
        (
            "space",
            "/episodes done",
            "f 0 . 0 3 enter esc",
            "r space",
            "/episodes done",
            "s s s s s s",
            "/chose",
        ),
    ),
    "taxi": ((120, 36), ("--env", "Taxi-v4", "--agent", "sweeping", "--episodes", 100), TRAINED),
    "cartpole": ((120, 36), ("--env", "CartPole-v1"), (*TRAINED[:2], "s " * 40, "/chose")),
    "blackjack": ((120, 36), ("--env", "Blackjack-v1", "--agent", "monte-carlo"), TRAINED[:2]),
    "compare": ((120, 36), ("--episodes", 2000), ("c", "/vary", "down enter", "/done in")),
    "editor": (
        (120, 36),
        ("--map", "8x8"),
        ("i right right right x down down right right x", "/best 0"),
    ),
    "own-world": ((120, 36), ("--env", "shop:Shop-v0"), (*TRAINED[:2], "left left " + "down " * 7)),
    "planning": ((120, 36), ("--preset", "cs188-book"), (*"s" * 10, "/Sweep 10")),
    "tune": ((120, 36), ("--episodes", 500), ("T", "/done in")),
    "russell-norvig": ((80, 24), ("--preset", "russell-norvig"), ("space", r"/\.705")),
    "light": ((80, 24), ("--env", "CliffWalking-v1", "--theme", "light"), TRAINED),
}


@cache
def font(bold):
    name = f"DejaVuSansMono{'-Bold' if bold else ''}.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path()) / "fonts" / "ttf" / name, 16)


@cache
def glyph(cell):
    ink, paper = (
        default if name == "default" else f"#{name}"
        for name, default in ((cell.fg, INK), (cell.bg, PAPER))
    )
    if cell.reverse:
        ink, paper = paper, ink
    image = Image.new("RGB", (WIDTH, HEIGHT), paper)
    draw, char = ImageDraw.Draw(image), cell.data
    if char in BLOCKS:
        top, bottom = BLOCKS[char]
        draw.rectangle((0, top * HEIGHT, WIDTH, bottom * HEIGHT - 1), ink)
    elif "\u2800" <= char <= "\u28ff":
        for bit, (across, down) in enumerate(DOTS):
            if ord(char) >> bit & 1:
                x, y = 1 + 5 * across, 1 + 5 * down
                draw.rectangle((x, y, x + 2, y + 2), ink)
    else:
        for y in (0, 1) if char in "│┃" else (0,):  # the font's lines are a pixel short
            draw.text((0, y), char, ink, font(cell.bold))
        if cell.underscore:
            draw.line((0, HEIGHT - 2, WIDTH, HEIGHT - 2), ink)
    return image


def photograph(screen):
    size = screen.columns * WIDTH + 2 * MARGIN, screen.lines * HEIGHT + 2 * MARGIN
    image = Image.new("RGB", size, glyph(screen.buffer[1][0]._replace(data=" ")).getpixel((0, 0)))
    for y in range(screen.lines):
        for x in range(screen.columns):
            image.paste(glyph(screen.buffer[y][x]), (MARGIN + x * WIDTH, MARGIN + y * HEIGHT))
    return image


def fresh_terminal(*flags, size):
    state = tempfile.mkdtemp(dir=os.environ["QTUI_STATE_DIR"])
    shutil.copy(ROOT / "tests" / "ui" / "envs.py", Path(state) / "shop.py")
    terminal = Terminal(*flags, size=size, env={"QTUI_STATE_DIR": state}, cwd=state)
    terminal.until("paused")
    return terminal


def take(name, size, flags, steps):
    with fresh_terminal(*flags, "--speed", "max", size=size) as terminal:
        for step in steps:
            if step.startswith("/"):
                terminal.until(step[1:], timeout=120)
            else:
                terminal.press(step)
            terminal.run_for(0.4)
        terminal.run_for(1.5)
        image = photograph(terminal.screen).quantize(256)
        image.save(FOLDER / f"{name}.png", optimize=True)


def draw(preset):
    path = FOLDER / f"{preset}.png"
    qtui.compare(preset=preset).figure().savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(96, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


def film():
    frames = []
    with fresh_terminal("--episodes", 2400, "--speed", 10_000, size=(120, 36)) as terminal:

        def shoot(count, seconds=0.125):
            for _ in range(count):
                terminal.run_for(seconds)
                frames.append(photograph(terminal.screen))

        terminal.run_for(3)
        shoot(4)
        terminal.press("space")
        while "episodes done" not in str(terminal):
            shoot(1)
        shoot(4)
        terminal.press("- g")
        while "is over" not in str(terminal):
            shoot(1)
    sample = Image.new("RGB", (frames[0].width, 4 * frames[0].height))
    for row, index in enumerate((0, 8, len(frames) // 3, -1)):
        sample.paste(frames[index], (0, row * frames[0].height))
    palette = sample.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [125] * len(rest) + [2500]
    first.save(
        FOLDER / "learning.gif", save_all=True, append_images=rest, duration=durations, loop=0
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["QTUI_STATE_DIR"]:
        for name, scene in SCENES.items():
            take(name, *scene)
        for preset in FIGURES:
            draw(preset)
        film()
