"""A bar chart of each case's speed-up over its quickest rival, as SVG."""

from html import escape

from .results import Result

# Mid-tones on no background, which read on both white and near-black pages.
INK = "#778088"
BAR = "#2f8fd8"

WIDTH = 680
HEADING_HEIGHT = 40
ROW_HEIGHT = 30
FOOTER_HEIGHT = 26
BAR_HEIGHT = 18
BARS_LEFT = 130
BARS_WIDTH = 370
GAP = 10


def as_svg(results: list[Result]) -> str:
    bars = [
        (result.case, min(result.comparisons, key=lambda other: other.speedup))
        for result in results
        if result.comparisons
    ]
    pixels_per_unit = BARS_WIDTH / max([1.0, *(other.speedup for _, other in bars)])
    bottom = HEADING_HEIGHT + len(bars) * ROW_HEIGHT
    parity = BARS_LEFT + pixels_per_unit
    title = "sheaf's speed as a multiple of the fastest peer's"

    shapes = [_text(BARS_LEFT, HEADING_HEIGHT / 2, title, 'font-weight="600" font-size="16"')]
    for row, (name, other) in enumerate(bars):
        middle = HEADING_HEIGHT + (row + 0.5) * ROW_HEIGHT
        length = other.speedup * pixels_per_unit
        label_left = max(BARS_LEFT + length, parity) + GAP
        shapes += [
            _text(BARS_LEFT - GAP, middle, name, 'font-weight="600" text-anchor="end"'),
            f'<rect x="{BARS_LEFT}" y="{middle - BAR_HEIGHT / 2:.0f}" width="{length:.1f}" '
            f'height="{BAR_HEIGHT}" rx="2" fill="{BAR}"/>',
            _text(label_left, middle, f"{other.speedup:.1f}× {other.rival}"),
        ]
    shapes += [
        f'<path d="M{parity:.1f} {HEADING_HEIGHT}V{bottom}" stroke="{INK}" '
        'stroke-dasharray="3 3"/>',
        _text(parity, bottom + FOOTER_HEIGHT / 2, "1×", 'text-anchor="middle"'),
    ]
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{WIDTH}" '
        f'viewBox="0 0 {WIDTH} {bottom + FOOTER_HEIGHT}" '
        f'font-family="system-ui, sans-serif" font-size="14" fill="{INK}">',
        f"<title>{title}</title>",
        *shapes,
        "</svg>\n",
    ])


def _text(x: float, middle: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{middle:.0f}" dy="0.35em" {style}>{escape(text, False)}</text>'
