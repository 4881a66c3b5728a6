"""A counselor's Markdown, as raters see it."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counseling.markdown import as_shown, to_html

PIECES = ["<script>", "<img src=x>", "![a](//b)", "[a](javascript:b)", "<//b>", "**", "`", "\n"]
PIECES += ["|a|\n|:-|\n", "# ", "- ", "3. ", "> ", "&lt;", '"', "word", "```js\n"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_no_text_gives_a_link_an_image_a_style_or_a_script(text):
    tags = set(re.findall(r"</?([^>]*)>", to_html(text)))
    plain = set("p br em strong code pre ul ol li blockquote hr table thead tbody tr th td".split())
    assert all(re.fullmatch(r'ol start="\d+"|code class="[^"]*"', tag) for tag in tags - plain)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**Call** _now_", "Call now"),
        ("See [this](https://example.org).", "See this (https://example.org)."),
        ("2 * 3 < 7 & <b>so</b>", "2 * 3 < 7 & <b>so</b>"),
        ("[note]: kept", "[note]: kept"),
    ],
)
def test_marks_go_and_words_stay(text, shown):
    assert as_shown(text) == shown
