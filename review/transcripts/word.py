"""Word documents: paragraphs, a table, or both, as they look on the page."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from counseling.engine.dialogue import Dialogue, Omission
from review.transcripts import captions, dialogue, grammar, heading, limits, times
from review.transcripts.columns import Columns, familiarity, guess
from review.transcripts.errors import TranscriptError
from review.transcripts.speakers import role_of
from review.transcripts.tables import Table, tabulate
from review.transcripts.words import normalize

BODY = re.compile(r"word/document\d*\.xml")  # Word for the web writes document2.xml
PARTS = re.compile(r"word/(document|styles|comments|footnotes|endnotes|header|footer)\d*\.xml")
_MARGINS = {
    "comments": "A comment in the margin",
    "footnotes": "A footnote",
    "endnotes": "An endnote",
    "header": "The page header",
    "footer": "The page footer",
}
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# Formatting, and the second copy of a moved passage or of a text box.
_UNREAD = {"pPr", "moveFrom", "Fallback"}


@dataclass(frozen=True, slots=True)
class _Block:
    """A paragraph, or a row of cells, each with the columns that it covers."""

    number: int
    cells: Sequence[tuple[str, range]]
    is_row: bool = False

    @property
    def texts(self) -> list[str]:
        return [text for text, _ in self.cells]

    @property
    def width(self) -> int:
        return self.cells[-1][1].stop if self.cells else 0


def read(parts: Mapping[str, bytes]) -> Dialogue | Table:
    """Reads a Word file's entries that match `PARTS`. A line is a paragraph or a row."""
    limits.check_markup(b"".join(parts.values()))
    try:
        page = _Page({name: ElementTree.fromstring(xml) for name, xml in parts.items()})
    except (ParseError, DefusedXmlException, RecursionError, LookupError) as error:
        raise TranscriptError("The document is damaged. Save it again from Word.") from error
    if header := next(filter(_is_header, page.blocks), None):
        table = _table(page.blocks, header)
        return replace(table, left_out=(*table.left_out, *page.left_out))
    return _talk(page.blocks).noting(left_out=page.left_out)


class _Page:
    """The visible text, with tracked changes accepted, and all the other text as left out."""

    def __init__(self, parts: Mapping[str, Element]) -> None:
        self.blocks: list[_Block] = []
        self.left_out: list[Omission] = []
        self.hidden_styles = {
            _value(style, "styleId")
            for part in parts.values()
            for style in part.iterfind("{*}style")
            if _is_on(style.find("{*}rPr/{*}vanish"))
        }
        self._read(parts[min(filter(BODY.fullmatch, parts))])
        for name, part in parts.items():
            what = _MARGINS.get(PARTS.sub(r"\1", name), "")
            texts = (self._text(paragraph) for paragraph in part.iterfind(".//{*}p") if what)
            self.left_out += [Omission(what, text) for text in texts if text.strip()]

    def _read(self, element: Element) -> None:
        for child in element:
            if _tag(child) == "p":
                self._add([(self._text(child).strip("\n"), range(1))], is_row=False)
            elif _tag(child) == "tr":
                self._add(list(self._cells(child)), is_row=True)
            elif _tag(child) not in _UNREAD:
                self._read(child)

    def _add(self, cells: Sequence[tuple[str, range]], *, is_row: bool) -> None:
        shown = [(normalize(text), columns) for text, columns in cells]
        self.blocks.append(_Block(len(self.blocks) + 1, shown, is_row))

    def _cells(self, row: Element) -> Iterator[tuple[str, range]]:
        column = _count(row.find("{*}trPr/{*}gridBefore"), 0)
        above = {at.start: text for block in self.blocks[-1:] for text, at in block.cells}
        for cell in (*row.iterfind("{*}tc"), *row.iterfind("{*}sdt/{*}sdtContent/{*}tc")):
            columns = range(column, column + _count(cell.find("{*}tcPr/{*}gridSpan"), 1))
            text, merge = self._text(cell).strip(), cell.find("{*}tcPr/{*}vMerge")
            if not text and merge is not None and _value(merge) != "restart":
                text = above.get(column, "")
            yield text, columns
            column = columns.stop

    def _text(self, element: Element) -> str:
        tag = _tag(element)
        if tag in _UNREAD:
            return ""
        if tag == "t":
            return element.text or ""
        if tag == "del" or (tag == "r" and self._is_hidden(element)):
            if (unseen := "".join(element.itertext())).strip():
                what = "Deleted text" if tag == "del" else "Hidden text"
                self.left_out.append(Omission(what, unseen, len(self.blocks) + 1))
            return ""
        inner = "".join(map(self._text, element))
        return _CHARACTERS.get(tag, "") + inner + ("\n" if tag == "p" else "")

    def _is_hidden(self, run: Element) -> bool:
        if (vanish := run.find("{*}rPr/{*}vanish")) is not None:
            return _is_on(vanish)
        style = run.find("{*}rPr/{*}rStyle")
        return style is not None and _value(style) in self.hidden_styles


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _value(element: Element, name: str = "val") -> str:
    return next((v for key, v in element.attrib.items() if key.rpartition("}")[2] == name), "")


def _is_on(switch: Element | None) -> bool:
    return switch is not None and _value(switch) not in {"0", "false", "off"}


def _count(element: Element | None, default: int) -> int:
    value = "" if element is None else _value(element)
    return int(value) if re.fullmatch("[0-9]{1,2}", value) else default


def _talk(blocks: Sequence[_Block]) -> Dialogue:
    """Reads blocks as talk. A row without a header above it reads as a line with tabs."""
    lines = [
        (block.number, line)
        for block in blocks
        for line in [*"\t".join(block.texts).split("\n"), ""]
    ]
    is_captions = any(captions.TIMING.match(line) for _, line in lines)
    return captions.read(lines) if is_captions else dialogue.read_text(lines)


def _is_header(block: _Block) -> bool:
    names = [text.strip() for text in block.texts]
    if not block.is_row:
        return False
    roles = {role_of(name[:60]) for name in names if name.isalpha()} - {None}
    return (familiarity(names) > 1 and bool(guess(names).text)) or len(roles) > 1


def _table(blocks: Sequence[_Block], header: _Block) -> Table:
    """Reads blocks as a table. The turns outside it become rows of it, in their places."""
    names = [""] * header.width
    for text, columns in header.cells:
        names[columns.start] = text.strip()
    meanings = guess(names)
    rows: list[tuple[int, list[str]]] = [(header.number, names)]
    outside: list[Dialogue] = []
    waiting: list[_Block] = []
    for block in [*blocks, header]:
        is_within = block.is_row and block.number >= header.number and block.width <= header.width
        if not (is_within and (len(block.cells) > 1 or block is header)):
            waiting.append(block)
            continue
        if waiting:
            outside.append(talk := _outside(waiting, can_hold=bool(meanings.speaker)))
            for turn in talk.turns:
                start = "" if turn.start is None else str(turn.start)
                said = {
                    meanings.start: start,
                    meanings.speaker: turn.label,
                    meanings.text: turn.text,
                }
                rows.append((waiting[0].number, [name and said.get(name, "") for name in names]))
            waiting = []
        if block is not header:
            rows.append((block.number, _placed(block, names, meanings)))
    return replace(
        tabulate(rows, header_first=True),
        date=next((talk.date for talk in outside if talk.date), None),
        warnings=tuple(warning for talk in outside for warning in talk.warnings),
        left_out=tuple(omission for talk in outside for omission in talk.left_out),
    )


def _outside(blocks: Sequence[_Block], *, can_hold: bool) -> Dialogue:
    """The turns among these blocks. Without a label, their words are taken for notes."""
    talk = _talk(blocks)
    if not (can_hold and any(turn.label for turn in talk.turns)):
        lines = grammar.parse((block.number, "\t".join(block.texts)) for block in blocks)
        talk = heading.above(Dialogue(turns=()), lines)
    return replace(
        talk, left_out=tuple(replace(o, what="Outside the table") for o in talk.left_out)
    )


def _placed(row: _Block, names: list[str], meanings: Columns) -> list[str]:
    """Spreads a row over the columns. A merged cell goes to the one that suits what it holds."""
    cells = [""] * len(names)
    for text, columns in row.cells:
        covered = {names[column]: column for column in columns if names[column]}
        if {meanings.speaker, meanings.text} <= covered.keys():
            turns = dialogue.read_text([(row.number, text)]).turns
            if len(turns) == 1 and turns[0].label:
                cells[covered[meanings.speaker]], text = turns[0].label, turns[0].text
        is_time = times.seconds(text) is not None
        suited = [meanings.start] * is_time + [meanings.text, meanings.speaker]
        cells[next((covered[name] for name in suited if name in covered), columns.start)] = text
    return cells
