<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{# The named styles of a Word file, after base.css. Sizes are in points. #}
{% set SERIF, SANS, GREY = "Times New Roman", "Arial", "484D56" %}

{% macro letters(font=none, size=none, colour=none, bold=false) %}
<w:rPr>
{% if font %}<w:rFonts w:ascii="{{ font }}" w:hAnsi="{{ font }}" w:cs="{{ font }}"/>{% endif %}
{% if bold %}<w:b/>{% endif %}
{% if colour %}<w:color w:val="{{ colour }}"/>{% endif %}
{% if size %}<w:sz w:val="{{ (2 * size) | int }}"/>{% endif %}
</w:rPr>
{% endmacro %}

{% macro named(kind, name, base=none, own=true) %}
<w:style w:type="{{ kind }}" w:styleId="{{ name | title | replace(' ', '') }}"{{ ' w:customStyle="1"' | safe if own }}>
<w:name w:val="{{ name }}"/>
{% if base %}<w:basedOn w:val="{{ base }}"/>{% endif %}
<w:qFormat/>
{{ caller() }}
</w:style>
{% endmacro %}

{# Any other keywords describe the letters. #}
{% macro paragraph(name, before, after, base="Normal", own=true, keep=false, side=none, level=none, bar=none, fill=none) %}
{% set run = letters(**kwargs) %}
{% call named("paragraph", name, base, own) %}
<w:pPr>
{% if keep %}<w:keepNext/>{% endif %}
{% if bar %}<w:keepLines/><w:pBdr><w:left w:val="single" w:sz="24" w:space="8" w:color="{{ bar }}"/></w:pBdr>{% endif %}
{% if fill %}<w:shd w:val="clear" w:color="auto" w:fill="{{ fill }}"/>{% endif %}
<w:spacing w:before="{{ (20 * before) | int }}" w:after="{{ (20 * after) | int }}"/>
{% if bar %}<w:ind w:left="220"/>{% endif %}
{% if side %}<w:jc w:val="{{ side }}"/>{% endif %}
{% if level is not none %}<w:outlineLvl w:val="{{ level }}"/>{% endif %}
</w:pPr>
{{ run }}
{% endcall %}
{% endmacro %}

{% macro character(name, own=true) %}
{% set run = letters(**kwargs) %}
{% call named("character", name, own=own) %}{{ run }}{% endcall %}
{% endmacro %}

{% macro rule(side, eighths) %}<w:{{ side }} w:val="single" w:sz="{{ eighths }}" w:color="{{ accent }}"/>{% endmacro %}

<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
<w:rPrDefault>{{ letters(SERIF, 11) }}</w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
<w:style w:type="character" w:default="1" w:styleId="DefaultParagraphFont">
<w:name w:val="Default Paragraph Font"/>
</w:style>
{{ paragraph("Body Text", 5, 5, own=false) }}
{{ paragraph("First Paragraph", 3, 5, "BodyText") }}
{{ paragraph("Compact", 2, 2, "BodyText") }}
{{ paragraph("Block Text", 5, 5, "BodyText", own=false, bar=GREY) }}
{{ paragraph("Source Code", 5, 5, fill="F6F7F9", font="Courier New", size=8.5) }}
{{ paragraph("Title", 0, 4, own=false, keep=true, font=SANS, size=21, colour=accent, bold=true) }}
{{ paragraph("Subtitle", 0, 8, own=false, font=SANS, size=11, colour=GREY) }}
{% for before, size in [(18, 14.5), (11, 11), (8, 10)] %}
{{ paragraph("heading %d" % loop.index, before, 3, own=false, keep=true, level=loop.index0,
  font=SANS, size=size, colour=accent, bold=true) }}
{% endfor %}
{{ paragraph("footer", 0, 0, own=false, side="center", font=SANS, size=8, colour=GREY) }}
{{ paragraph("Answer", 5, 5, "BodyText", bar=accent, fill=tint) }}
{{ paragraph("Alert", 5, 10, "BodyText", bar="C2510A", fill="FDF1E7") }}
{{ paragraph("Note", 0, 8, font=SANS, size=8.5, colour=GREY) }}

{{ paragraph("caption", 4, 4, own=false, font=SANS, size=9, colour="33373E") }}
{{ paragraph("Table Caption", 9, 3, "Caption", keep=true) }}
{{ paragraph("Image Caption", 2, 9, "Caption") }}
{{ paragraph("Figure", 8, 0, keep=true, side="center") }}
{% for suffix, size in {"": 8.5, " Small": 7.5, " Tiny": 6.5}.items() %}
{% set base = "TableText" ~ suffix | trim %}
{{ paragraph("Table Text" ~ suffix, 1.5, 1.5, font=SANS, size=size) }}
{{ paragraph("Table Number" ~ suffix, 1.5, 1.5, base, side="right") }}
{{ paragraph("Table Mark" ~ suffix, 1.5, 1.5, base, side="center") }}
{% endfor %}
{{ paragraph("After Table", 0, 0, size=4) }}
{{ character("Caption Label", colour=accent, bold=true) }}
{{ character("Table Heading", bold=true) }}
{{ character("Best Value", colour=accent, bold=true) }}
{{ character("Verbatim Char", font="Courier New", size=8.5) }}
{{ character("Hyperlink", own=false, colour=accent) }}
{% call named("table", "Report Table") %}
<w:tblPr>
<w:jc w:val="center"/>
<w:tblBorders>{{ rule("top", 8) }}{{ rule("bottom", 8) }}</w:tblBorders>
<w:tblCellMar><w:left w:w="70" w:type="dxa"/><w:right w:w="70" w:type="dxa"/></w:tblCellMar>
</w:tblPr>
<w:tblStylePr w:type="firstRow">
<w:tcPr><w:tcBorders>{{ rule("top", 8) }}{{ rule("bottom", 4) }}</w:tcBorders><w:vAlign w:val="bottom"/></w:tcPr>
</w:tblStylePr>
{% endcall %}

{# Sheets and keys #}
{{ paragraph("Course", 0, 10, font=SANS, size=10, colour=GREY) }}
{{ paragraph("Student", 10, 10, font=SANS, size=10, colour=GREY) }}
{{ paragraph("Question", 8, 4, "BodyText") }}
{{ paragraph("Hint", 0, 4, "BodyText", size=10, colour=GREY) }}
{{ paragraph("Result", 4, 8, bar=accent, font=SANS, size=9) }}
{{ paragraph("Marking", 2, 2, bar="8A8F98", font=SANS, size=8.5, colour=GREY) }}
{{ paragraph("Time Allowed", 16, 8, font=SANS, size=13) }}
{{ paragraph("Notice", 20, 0, side="center", font=SANS, bold=true) }}
</w:styles>
