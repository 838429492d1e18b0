"""A Word document on A4, in Word's own styles, with captions that Word numbers."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from typing import Any

import docx
import numpy as np
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT, WD_TABLE_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Mm, Pt, RGBColor
from rich.cells import cell_len

from annstudio.core import language
from annstudio.core.progress import checkpoint
from annstudio.core.text import Text, msg, tr

_TEXT_MM = 160
_FIGURE_MM = 150
_INK = RGBColor(0x1C, 0x24, 0x30)
_BODY, _HEADINGS = ("Times New Roman", "SimSun"), ("Arial", "SimHei")
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBER = re.compile(r"[-−+]?[\d.,]+(e[-+]?\d+)?%?")
_LABELS = {"Figure": msg("Figure {n}"), "Table": msg("Table {n}")}


class Paper:
    def __init__(self, title: Text, subtitle: Text) -> None:
        self._document: Any = docx.Document()
        self._counts: Counter[str] = Counter()
        self._set_page()
        self._set_styles()
        about = self._document.core_properties
        about.title, about.author, about.comments, about.last_modified_by = _clean(title)[:200], "", "", "ANN Studio"
        about.created = about.modified = datetime.now(UTC)
        self._document.add_paragraph(_clean(title), "Title")
        self._document.add_paragraph(_clean(subtitle), "Subtitle")

    def heading(self, text: Text, level: int = 1) -> None:
        self._document.add_heading(_clean(text), level).paragraph_format.keep_with_next = True

    def paragraph(self, *sentences: Text | None) -> None:
        if text := joined(sentences):
            self._document.add_paragraph(_clean(text), "Body Text")

    def bullets(self, items: Iterable[Text]) -> None:
        for item in items:
            self._document.add_paragraph(_clean(item), "List Bullet")

    def code(self, text: str) -> None:
        # Word wraps a long sum better than it follows line breaks made for a screen.
        for line in re.sub(r"\n +(?=[-+] )", " ", text).splitlines():
            self._document.add_paragraph(_clean(line), "Formula")

    def figure(self, png: bytes, caption: Text, note: Text = "") -> None:
        picture = self._document.add_paragraph(style="Figure").add_run().add_picture(io.BytesIO(png), Mm(_FIGURE_MM))
        picture._inline.docPr.set("descr", _clean(caption))
        self._caption("Figure", caption, note)

    def table(self, headers: Sequence[Text], rows: Sequence[Sequence[Text]], caption: Text, note: Text = "") -> None:
        """Three rules and no grid, as journals and theses have it."""
        above = self._caption("Table", caption).paragraph_format
        above.keep_with_next, above.space_before, above.space_after = True, Pt(10), Pt(3)
        lines = [[_clean(cell) for cell in line] for line in (headers, *rows)]
        columns = list(zip(*lines, strict=True))
        numeric = [all(_NUMBER.fullmatch(cell) or cell in ("", tr("undefined")) for cell in own[1:]) for own in columns]
        table = self._document.add_table(0, len(headers), "Normal Table")
        table.alignment, table.autofit = WD_TABLE_ALIGNMENT.CENTER, False
        for column, width in zip(table.columns, _widths(columns), strict=True):
            column.width = Mm(width)
        for at, line in enumerate(lines):
            checkpoint()
            row, last = table.add_row(), at == len(rows)
            row._tr.get_or_add_trPr().extend(_element(tag) for tag in ("cantSplit", *(() if at else ("tblHeader",))))
            rules = {"top": 10, "bottom": 4} if not at else {"bottom": 10} if last else {}
            for place, (cell, text) in enumerate(zip(row.cells, line, strict=True)):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = "TableText"
                paragraph.add_run(text).bold = not at or None
                paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric[place] and place else None
                paragraph.paragraph_format.keep_with_next = (
                    (len(rows) <= 16 and not last) or not at or bool(last and note) or None
                )
                cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.CENTER
                if rules:
                    cell._tc.tcPr.tcW.addnext(borders := _element("tcBorders"))
                    borders.extend(_element(side, val="single", sz=size) for side, size in rules.items())
        if note:
            self._document.add_paragraph(_clean(note), "Table Note")

    def content(self) -> bytes:
        self._document.save(stream := io.BytesIO())
        return stream.getvalue()

    def _caption(self, sort: str, caption: Text, note: Text = "") -> Any:
        self._counts[sort] += 1
        paragraph = self._document.add_paragraph(style="Caption")
        before, _, after = str(_LABELS[sort]).partition("{n}")
        paragraph.add_run(before).bold = True
        _field(paragraph, f"SEQ {sort} \\* ARABIC", str(self._counts[sort])).bold = True
        paragraph.add_run(f"{after}  ").bold = True
        paragraph.add_run(_clean(tr("{title}. {note}", title=caption, note=note) if note else caption))
        return paragraph

    def _set_page(self) -> None:
        section = self._document.sections[0]
        section.page_width, section.page_height = Mm(210), Mm(297)
        section.left_margin = section.right_margin = Mm((210 - _TEXT_MM) / 2)
        section.top_margin = section.bottom_margin = Mm(22)
        section.footer.paragraphs[0].alignment = WD_ALIGN_PARAGRAPH.CENTER
        _field(section.footer.paragraphs[0], "PAGE", "1")
        # The library's template would otherwise open in compatibility mode.
        for setting in self._document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
            setting.set(qn("w:val"), "15")

    def _set_styles(self) -> None:
        styles = self._document.styles
        for name in ("Figure", "Formula", "Table Text", "Table Note"):
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        for name, (western, eastern), size, before, after in (
            ("Normal", _BODY, 11, 0, 6),
            ("Body Text", _BODY, 11, 0, 6),
            ("List Bullet", _BODY, 10, 0, 4),
            ("Title", _HEADINGS, 20, 0, 6),
            ("Subtitle", _BODY, 10, 0, 10),
            ("Heading 1", _HEADINGS, 14, 16, 6),
            ("Heading 2", _HEADINGS, 11.5, 12, 4),
            ("Caption", _BODY, 9.5, 4, 6),
            ("Figure", _BODY, 11, 10, 0),
            ("Table Text", _BODY, 9.5, 1.5, 1.5),
            ("Table Note", _BODY, 9, 3, 6),
            ("Formula", ("Consolas", _BODY[1]), 8, 0, 0),
        ):
            style = styles[name]
            style.font.size, style.font.italic, style.font.color.rgb = Pt(size), False, _INK
            style.font.bold = (western, eastern) == _HEADINGS
            # The template's theme fonts would win over the named ones.
            style.element.get_or_add_rPr().get_or_add_rFonts().attrib.clear()
            style.font.name = western
            style.element.rPr.rFonts.set(qn("w:eastAsia"), eastern)
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.2 if name == "Body Text" else 1
        for name in ("Caption", "Figure"):
            styles[name].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.CENTER
        styles["Figure"].paragraph_format.keep_with_next = True
        hanging = styles["Formula"].paragraph_format
        hanging.left_indent, hanging.first_line_indent = Mm(8), Mm(-8)
        if language.current() == language.CHINESE:
            styles["Body Text"].paragraph_format.first_line_indent = Pt(22)
        for tongue in styles.element.xpath("//w:rPrDefault//w:lang"):
            tongue.set(qn("w:val"), "en-GB")
            tongue.set(qn("w:eastAsia"), "zh-CN")


def joined(sentences: Iterable[Text | None]) -> str:
    return language.spaced(str(sentence) for sentence in sentences if sentence)


def _clean(text: Text) -> str:
    return _NOT_XML.sub("\ufffd", str(text))


def _widths(columns: Sequence[Sequence[str]]) -> list[float]:
    """In millimetres. Spare room is shared out, and where there is too little the widest columns wrap."""
    letters = [max(map(cell_len, own)) for own in columns]
    needs = 1.9 * np.array(letters) + 5
    if needs.sum() <= _TEXT_MM:
        return (needs + min((_TEXT_MM - needs.sum()) / len(needs), 25)).tolist()
    cap = next((cap for cap in range(_TEXT_MM, 5, -1) if np.minimum(needs, cap).sum() <= _TEXT_MM), 5)
    return np.minimum(needs, cap).tolist()


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def _field(paragraph: Any, instruction: str, shown: str) -> Any:
    run = paragraph.add_run(shown)
    paragraph._p.append(field := _element("fldSimple", instr=instruction))
    field.append(run._r)
    return run
