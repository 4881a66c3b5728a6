"""The plotly figures of the research pages."""

from dataclasses import dataclass
from html import escape
from typing import Any

from plotly.colors import qualitative

COLOURS = qualitative.Dark2


@dataclass(frozen=True)
class Chart:
    title: str
    data: list[dict[str, Any]]
    layout: dict[str, Any]
    legend: tuple[tuple[str, str], ...] = ()  # names and colours

    @property
    def figure(self) -> dict[str, Any]:
        return {"data": self.data, "layout": self.layout}


def label(text: str) -> str:
    """Escapes a label, in which Plotly would read tags and links."""
    return escape(text, quote=False)
