"""A box as one row of spans, each shifted from where the last one ended."""

from html import escape

from reportgen.render.mathematics.boxes import Box, Run, Stroke
from reportgen.render.mathematics.constructs import SIZES

_SLACK = 0.035
"""A shift smaller than this is carried on to the next span rather than given one of its own."""
_LINE_HEIGHT, _LINE_DEPTH = 0.98, 0.42
"""What a line of text has room for."""

_FACE_CLASSES = {"regular": "", "italic": "mi", "bold": "mb", "bold-italic": "mb mi"}
_SIZE_CLASSES = dict(zip(SIZES, ("", "ms", "mt"), strict=True))


def em(length: float) -> str:
    return f"{round(length, 3) + 0:g}em"


def is_tall(box: Box) -> bool:
    return box.height > _LINE_HEIGHT or box.depth > _LINE_DEPTH


def is_stacked(box: Box) -> bool:
    """Whether it must keep its exact width, even in a justified line."""
    return is_tall(box) or any(isinstance(mark, Stroke) for mark in box.marks)


def spans(box: Box) -> str:
    html, cursor = [_strut(box)] if is_tall(box) else [], 0.0
    for mark in _joined(box):
        shift = mark.x - cursor
        plain = isinstance(mark, Run) and mark.y == 0 and abs(shift) < _SLACK
        shift = 0 if plain else shift
        html.append(_run(mark, shift) if isinstance(mark, Run) else _bar(mark, shift))
        cursor += shift + mark.width
    if abs(box.width - cursor) > 2 * _SLACK and not is_stacked(box):
        html.append(f'<span style="margin-left:{em(box.width - cursor)}"></span>')
    return "".join(html)


def _joined(box: Box) -> list[Run | Stroke]:
    """Join neighbours in one face into one run. A space is as wide in every face."""
    marks: list[Run | Stroke] = []
    for mark in box.marks:
        last = marks[-1] if marks else None
        if isinstance(mark, Run) and isinstance(last, Run) and _continues(last, mark):
            marks[-1] = last._replace(text=last.text + mark.text, width=last.width + mark.width)
        else:
            marks.append(mark)
    return marks


def _continues(last: Run, run: Run) -> bool:
    same_face = last.face == run.face or (run.text == " " and last.face in _FACE_CLASSES)
    return (
        same_face
        and (last.y, last.size) == (run.y, run.size)
        and last.stretch == run.stretch == (1, 1)
        and abs(last.x + last.width - run.x) < _SLACK
    )


def _run(run: Run, shift: float) -> str:
    face = _FACE_CLASSES.get(run.face, f"mz m{run.face[-1]}")
    classes = f"{face} {_SIZE_CLASSES.get(run.size, '')}".strip()
    styles = _position(shift / run.size, run.y / run.size)
    if run.size not in _SIZE_CLASSES:
        styles.append(f"font-size:{em(run.size)}")
    if run.stretch != (1, 1):
        classes = f"{classes} mx".strip()
        styles.append("transform:scale({:.3f},{:.3f})".format(*run.stretch))
    text = escape(run.text, quote=False)
    return _span(classes, styles, text) if classes or styles else text


def _bar(rule: Stroke, shift: float) -> str:
    """Draw a rule as a border, which a browser never thins away or leaves out of a print."""
    if rule.width >= rule.height:
        shape = [f"width:{em(rule.width)}", f"border-top-width:{em(rule.height)}"]
        return _span("mr", _position(shift, rule.y) + shape)
    shape = [f"height:{em(rule.height)}", f"width:{em(rule.width)}"]
    return _span("mv", _position(shift, rule.y) + shape)


def _strut(box: Box) -> str:
    height, depth = box.height + 0.12, box.depth + 0.12
    return _span("mr", [f"height:{em(height + depth)}", *_position(0, -depth)])


def _position(shift: float, rise: float) -> list[str]:
    lengths = {"margin-left": shift, "vertical-align": rise}
    return [f"{name}:{em(length)}" for name, length in lengths.items() if abs(length) > 0.004]


def _span(classes: str, styles: list[str], text: str = "") -> str:
    attributes = {"class": classes, "style": ";".join(styles)}
    written = "".join(f' {name}="{value}"' for name, value in attributes.items() if value)
    return f"<span{written}>{text}</span>"
