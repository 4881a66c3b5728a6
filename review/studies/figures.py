"""How a figure is written, alike in a study's tables and in its sentences."""

from review.analysis.intervals import Bounds


def number(value: float, decimals: int = 2) -> str:
    """Writes a number with a true minus sign, and none on a value that rounds to zero."""
    return f"{value:z.{decimals}f}".replace("-", "−")


def number_range(bounds: Bounds | None) -> str:
    return " to ".join(map(number, bounds or ()))


def points(difference: float) -> str:
    """Writes the difference of two shares in percentage points."""
    return number(100 * difference, 0)


def points_range(bounds: Bounds | None) -> str:
    return " to ".join(map(points, bounds or ()))


def percent_range(bounds: Bounds | None) -> str:
    return f"{points_range(bounds)}%" if bounds else ""


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
