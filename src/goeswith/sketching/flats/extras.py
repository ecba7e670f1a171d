"""The outlines of shoes, bags and accessories."""

from goeswith.sketching.flats.canvas import Canvas, Cloth, whole
from goeswith.sketching.flats.clothes import BRASS, C

SOLE, RUBBER = Cloth("#43342b"), Cloth("#faf8f3")


def sneakers(canvas: Canvas, cloth: Cloth) -> None:
    canvas.piece(
        [
            (-35, 78),
            (-38, 66, C),
            (-34, 54),
            (-22, 64, C),
            (-10, 51),
            (8, 66, C),
            (28, 68),
            (38, 71, C),
            (37, 79),
        ],
        cloth,
    )
    canvas.piece([(-36, 76), (37, 76), (39, 83, C), (33, 83), (-35, 83)], RUBBER)
    for step in range(5):
        canvas.line(
            [(-8 + 4.4 * step, 54 + 2.7 * step), (-11 + 4.4 * step, 59 + 2.5 * step)],
            "#ffffff",
            0.8,
            0.9,
        )
    canvas.line([(22, 68), (19, 72, C), (20, 76)])


def boots(canvas: Canvas, cloth: Cloth) -> None:
    top = canvas.rng.uniform(26, 46)
    canvas.piece([(-28, 88), (-12, 88), (-13, 99), (-27, 99)], SOLE)
    canvas.piece(
        [
            (-28, 90),
            (-32, 80, C),
            (-26, 68),
            (-27, top),
            (-3, top),
            (-4, 68),
            (2, 81, C),
            (24, 87),
            (33, 90, C),
            (32, 97),
            (8, 97),
            (-4, 96, C),
            (-12, 90),
        ],
        cloth,
    )
    canvas.line([(-12, 90.5), (-4, 97.5, C), (8, 97.8), (32, 97.8)], SOLE.colour, 1.6, 1)
    canvas.line([(-15, top + 1), (-16, 78)])


def heels(canvas: Canvas, cloth: Cloth) -> None:
    canvas.piece([(-32, 62), (-22, 66), (-26, 74, C), (-26, 90), (-28.5, 90)], cloth, 0.85)
    canvas.piece(
        [
            (-32, 63),
            (-35, 54, C),
            (-28, 45),
            (-18, 54, C),
            (-8, 68),
            (2, 81, C),
            (15, 78),
            (28, 84, C),
            (37, 89),
            (8, 90),
            (-3, 89, C),
            (-10, 77),
            (-18, 66, C),
            (-32, 63),
        ],
        cloth,
    )


def loafers(canvas: Canvas, cloth: Cloth) -> None:
    canvas.piece([(-35, 74), (-18, 74), (-18, 81), (-34, 81)], SOLE)
    canvas.piece(
        [
            (-35, 76),
            (-38, 68, C),
            (-34, 59),
            (-16, 66, C),
            (-1, 56),
            (14, 67, C),
            (29, 69),
            (38, 72, C),
            (37, 79),
            (4, 79),
            (-18, 76),
        ],
        cloth,
    )
    canvas.line([(-18, 76.5), (4, 79.8), (37, 79.8)], SOLE.colour, 1.5, 1)
    canvas.line([(6, 61.5), (2, 67)], BRASS, 1.4, 1)


def sandals(canvas: Canvas, cloth: Cloth) -> None:
    canvas.pair(
        [
            (16, 32),
            (29, 33, C),
            (29, 54),
            (27, 72, C),
            (25, 90),
            (24, 101, C),
            (16, 101),
            (8, 101, C),
            (8, 90),
            (10, 74, C),
            (5, 55),
            (3, 32, C),
            (16, 32),
        ],
        Cloth("#d2b48a"),
    )
    for y in (46, 58):
        canvas.pair(
            [
                (3.6, y + 2),
                (16, y - 3, C),
                (29.8, y + 2),
                (29.4, y + 9),
                (16, y + 4, C),
                (4.6, y + 9),
            ],
            cloth,
        )


def tote(canvas: Canvas, cloth: Cloth) -> None:
    canvas.line([(-13, 56), (-13, 26, C), (0, 26), (13, 26, C), (13, 56)], cloth.colour, 2, 1)
    canvas.piece(whole([(0, 52), (31, 52), (27, 98), (27, 102, C), (22, 102), (0, 102)]), cloth)
    canvas.studs([(-13, 57), (13, 57)], BRASS)


def shoulder_bag(canvas: Canvas, cloth: Cloth) -> None:
    canvas.line([(-23, 66), (-18, 24, C), (0, 24), (18, 24, C), (23, 66)], cloth.colour, 1.4, 1)
    canvas.piece(whole([(0, 64), (26, 64), (28, 84), (27, 101, C), (0, 101)]), cloth, 0.93)
    canvas.piece(whole([(0, 63.5), (26.4, 63.5), (27, 74), (25, 87, C), (0, 87)]), cloth)
    canvas.studs([(0, 84)], BRASS, 4)


def clutch(canvas: Canvas, cloth: Cloth) -> None:
    canvas.piece(whole([(0, 48), (33, 48), (33, 83), (33, 86, C), (30, 86), (0, 86)]), cloth, 0.94)
    canvas.piece(whole([(0, 47.5), (33.3, 47.5), (33.3, 56), (0, 73)]), cloth)
    canvas.studs([(0, 69)], BRASS, 3)


def scarf(canvas: Canvas, cloth: Cloth) -> None:
    for left, end, tone in ((-2, 108, 0.88), (-21, 96, 1.0)):
        for x in range(left + 1, left + 24, 2):
            canvas.line([(x, end - 1), (x + 0.3, end + 6)], cloth.colour, 0.6, 1)
        canvas.piece(
            [(left + 4, 22), (left + 13, 19, C), (left + 22, 22), (left + 24, end), (left, end)],
            cloth,
            tone,
        )


def hat(canvas: Canvas, cloth: Cloth) -> None:
    canvas.piece(whole([(0, 63), (38, 64, C), (40, 75), (36, 85, C), (0, 86)]), cloth, 0.95)
    canvas.piece(whole([(0, 45), (17, 44, C), (18, 54), (20, 71), (14, 76, C), (0, 76)]), cloth)
    canvas.piece(
        whole([(0, 70), (14, 70, C), (19.4, 65), (20.2, 71), (14, 76.3, C), (0, 76.3)]), SOLE
    )


def necklace(canvas: Canvas, cloth: Cloth) -> None:
    canvas.line(
        [(-14, 30), (-34, 62, C), (0, 86), (34, 62, C), (14, 30), (0, 22, C), (-14, 30)],
        BRASS,
        0.9,
        1,
    )
    canvas.piece(whole([(0, 85), (10, 98, C), (6, 103), (4, 106, C), (0, 106)]), cloth)
