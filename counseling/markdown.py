"""Shows a counselor's Markdown as a chat window would, with no raw HTML, link or image."""

import html
import re
from typing import Any

from django.utils.html import strip_tags
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

# Most turns have none of these, and are spared the parser.
_MARKS = re.compile(r"[*_`|\[\\]|~~|^\s*(?:[-+#>]|\d+[.)])", re.MULTILINE)

# A reference's definition would vanish from the text, and an indented line is seldom code.
_parser = MarkdownIt("js-default", {"breaks": True}).disable(
    ["image", "reference", "code", "autolink"]
)


def _address(renderer: Any, tokens: Any, index: int, *_: object) -> str:
    opening = next(token for token in reversed(tokens[:index]) if token.type == "link_open")
    return html.escape(f" ({' '.join(opening.attrs.values())})")


def _bare(renderer: Any, tokens: Any, index: int, *_: object) -> str:
    """Renders a cell without its inline style, which the content security policy forbids."""
    return f"<{tokens[index].tag}>"


_parser.add_render_rule("link_open", lambda *_: "")
_parser.add_render_rule("link_close", _address)
_parser.add_render_rule("heading_open", lambda *_: "<p><strong>")
_parser.add_render_rule("heading_close", lambda *_: "</strong></p>\n")
for _cell in ("th_open", "td_open"):
    _parser.add_render_rule(_cell, _bare)


def to_html(text: str) -> SafeString:
    """The content of a `<div class="turn-text markdown">`."""
    text = re.sub(r"\r\n?", "\n", text).strip()
    if _MARKS.search(text):
        return mark_safe(str(_parser.render(text)).strip())
    paragraphs = (html.escape(part).replace("\n", "<br>\n") for part in re.split(r"\n\s*\n", text))
    return mark_safe("\n".join(f"<p>{part}</p>" for part in paragraphs))


def as_shown(text: str) -> str:
    """The text of `to_html` as a browser holds it, in which a reader's selection is counted."""
    return html.unescape(strip_tags(to_html(text)))
