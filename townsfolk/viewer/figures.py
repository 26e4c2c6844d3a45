"""Little people. A seat's look follows from its place in the cast, and tells nothing else."""

from functools import lru_cache
from random import Random
from typing import Literal, NamedTuple

import pygame
from pygame import FRect

from townsfolk.viewer.canvas import Canvas, Point
from townsfolk.viewer.colours import BLACK, INK, WHITE, Colour, mix, nth_colour, rgb

Facing = Literal["N", "E", "S", "W"]

_WIDE, _TALL = 120, 168
_AFAR, _LOOKS_FROM_AFAR = 30, 48
"""A figure under so many pixels tall has one of so many looks, since each is a picture to be made."""
_SKINS = [rgb(code) for code in ("f9d9bd", "c98e63", "efc09a", "8a5a3c", "dfa97c", "67412b", "f4cfae")]
_HAIRS = [rgb(code) for code in ("35282a", "7a4a2b", "e0b65c", "1d1d28", "b8532e", "cfd2da", "55382a")]
_TROUSERS = [rgb(code) for code in ("35415e", "4b3b36", "2f3440", "3f5548")]
_CUTS = ("short", "long", "bun", "curly", "cap", "bob", "short", "hat")


class Pose(NamedTuple):
    facing: Facing = "S"
    stride: int = 0
    """-1, 0 or 1."""
    asleep: bool = False
    faded: bool = False


def draw_figure(canvas: Canvas, number: int, feet: Point, height: float, pose: Pose | None = None) -> FRect:
    pixels = max(round(height * canvas.scale), 4)
    number = number % _LOOKS_FROM_AFAR if pixels < _AFAR else number
    return canvas.image(_scaled(number, pose or Pose(), pixels), feet, "midbottom")


@lru_cache(maxsize=4096)
def _scaled(number: int, pose: Pose, height: int) -> pygame.Surface:
    image = _figure(number, pose._replace(facing="E" if pose.facing == "W" else pose.facing, faded=False))
    image = pygame.transform.flip(image, pose.facing == "W", False)
    image = pygame.transform.smoothscale(image, (round(height * _WIDE / _TALL), height))
    if pose.faded:
        image.fill((255, 255, 255, 115), special_flags=pygame.BLEND_RGBA_MULT)
    return image


@lru_cache(maxsize=256)
def _figure(number: int, pose: Pose) -> pygame.Surface:
    rng = Random(number)
    skin, hair, shirt = _SKINS[number * 3 % len(_SKINS)], rng.choice(_HAIRS), nth_colour(number)
    cut, trousers = _CUTS[(number + number // len(_CUTS)) % len(_CUTS)], rng.choice(_TROUSERS)
    body = pygame.Surface((_WIDE, _TALL), pygame.SRCALPHA)
    if cut in ("long", "bob"):
        _block(body, hair, (24, 36, 72, 72 if cut == "long" else 52), 22)
    _draw_body(body, pose, skin, shirt, trousers)
    _draw_head(body, pose, cut, skin, hair, shirt)
    outline = pygame.mask.from_surface(body).to_surface(setcolor=INK, unsetcolor=(*INK, 0))
    figure = pygame.Surface((_WIDE, _TALL), pygame.SRCALPHA)
    figure.fill((*INK, 0))
    if not pose.asleep:
        pygame.draw.ellipse(figure, (*BLACK, 60), (22, 146, 76, 22))
    for shift in ((-4, 0), (4, 0), (0, -4), (0, 4), (-3, -3), (3, 3), (-3, 3), (3, -3)):
        figure.blit(outline, shift)
    figure.blit(body, (0, 0))
    return figure


def _draw_body(surface: pygame.Surface, pose: Pose, skin: Colour, shirt: Colour, trousers: Colour) -> None:
    if pose.asleep:
        _block(surface, shirt, (22, 86, 76, 72), 16)
        _block(surface, mix(shirt, WHITE, 0.7), (22, 86, 76, 20), 10)
        return
    sideways, swing = pose.facing == "E", pose.stride
    for side in (-1, 1):
        x, lift = (51 + side * (3 + 11 * swing), 0) if sideways else (51 + side * 12, 9 if side == swing else 0)
        _block(surface, trousers, (x, 120, 18, 38 - lift), 7)
    _block(surface, shirt, (41, 82, 38, 50) if sideways else (35, 82, 50, 50), 15)
    for x, drop in [(53 - 12 * swing, 0)] if sideways else [(24, 4 * swing), (82, -4 * swing)]:
        _block(surface, mix(shirt, BLACK, 0.18), (x, 90 + drop, 14, 30), 7)
        pygame.draw.circle(surface, skin, (x + 7, 121 + drop), 7)


def _draw_head(surface: pygame.Surface, pose: Pose, cut: str, skin: Colour, hair: Colour, shirt: Colour) -> None:
    turn = 11 if pose.facing == "E" else 0
    if cut == "bun":
        pygame.draw.circle(surface, hair, (60 - turn, 19), 14)
    elif cut == "curly":
        for x, y in ((32, 46), (42, 29), (60, 23), (78, 29), (88, 46)):
            pygame.draw.circle(surface, hair, (x, y), 16)
    pygame.draw.circle(surface, hair, (60, 54), 35)
    if pose.facing != "N":
        _block(surface, skin, (31 + turn, 44, 58 - turn // 2, 46), 22)
        for x in (71, 86) if turn else (48, 72):
            _block(surface, INK, (x - 6, 66, 12, 4) if pose.asleep else (x - 4, 60, 8, 12), 4)
    if cut in ("cap", "hat"):
        cloth = mix(shirt, BLACK, 0.3) if cut == "cap" else rgb("d9b877")
        pygame.draw.rect(surface, cloth, (27, 16, 66, 32), border_top_left_radius=30, border_top_right_radius=30)
        _block(surface, mix(cloth, BLACK, 0.15), (12, 40, 96, 12) if cut == "hat" else (27, 41, 66 + 2 * turn, 10), 5)


def _block(surface: pygame.Surface, colour: Colour, area: tuple[int, int, int, int], radius: int) -> None:
    pygame.draw.rect(surface, colour, area, border_radius=radius)
