"""Trees drawn as SVG, for the HTML page. Lines and text take the colour of the text around them."""

from html import escape

from cassis import Cas

from s3cas.framework.annotations.constituents import trees_in
from s3cas.framework.annotations.trees import NULL, ROOT, Tree, unescape

_LEVEL, _LETTER, _GAP = 36, 8, 14  # pixels; the font has a fixed width
_OPEN = 20
"""Later trees are folded away, which keeps a long note's page quick."""


def trees_section(cas: Cas) -> str:
    """Each sentence with its tree; nothing if the note has not been parsed."""
    drawings = [
        f"<details{' open' if number < _OPEN else ''}>"
        f"<summary>{escape(' '.join(tree.words()))}</summary>"
        f'<div class="tree" tabindex="0">{draw_tree(tree)}</div></details>'
        for number, tree in enumerate(trees_in(cas))
    ]
    heading = '<section id="trees" class="card"><h2>Trees</h2>'
    return f"{heading}{''.join(drawings)}</section>\n" if drawings else ""


def draw_tree(tree: Tree) -> str:
    """Words lie along the bottom under their tags. A missing word is a 0 on a dashed line."""
    top = tree.children[0] if len(tree.children) == 1 and tree.label == ROOT else tree
    lines, dashed, texts = list[str](), list[str](), list[str]()

    def write(x: int, y: int, text: str, looks: str = "") -> None:
        texts.append(f'<text x="{x}" y="{y}"{looks}>{escape(text)}</text>')

    def place(node: Tree, left: int, room: int) -> tuple[int, int, int]:
        """Draw a node at least `room` wide. Give its middle, its right edge and its level."""
        word = unescape(node.word or "")
        room = max(room, _LETTER * max(len(node.label), len(word)) + _GAP)
        if not node.children:
            middle = left + room // 2
            write(middle, 0, node.label, ' opacity=".7" font-size="11"')
            write(middle, 18, word, ' font-style="italic"' if node.label == NULL else "")
            return middle, left + room, 0
        placed, right = [], left
        for child in node.children:
            middle, right, level = place(child, right, room // len(node.children))
            placed.append((middle, level))
        middle, level = (placed[0][0] + placed[-1][0]) // 2, 1 + max(each for _, each in placed)
        write(middle, -level * _LEVEL, node.label, ' font-weight="bold"')
        for child, (x, below) in zip(node.children, placed, strict=True):
            # Square corners, since a slanting line to a far child would cross its neighbours.
            path = f"M{middle} {5 - level * _LEVEL}v8H{x}V{-below * _LEVEL - 13}"
            (dashed if child.label == NULL else lines).append(path)
        return middle, right, level

    _, width, levels = place(top, 0, 0)
    above = levels * _LEVEL + 16
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="{escape(str(top))}" '
        f'width="{width}" height="{above + 26}" viewBox="0 {-above} {width} {above + 26}" '
        'font-family="monospace" font-size="13" text-anchor="middle" fill="currentColor">'
        f'<g fill="none" stroke="currentColor" opacity=".55"><path d="{"".join(lines)}"/>'
        f'<path stroke-dasharray="3 3" d="{"".join(dashed)}"/></g>{"".join(texts)}</svg>'
    )
