<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set width, height = {"a4": (11906, 16838), "letter": (12240, 15840), "legal": (12240, 20160)}[look.paper] %}
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
  xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math"
  xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main"
  xmlns:pic="http://schemas.openxmlformats.org/drawingml/2006/picture"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
<w:body><w:sectPr>
<w:footerReference w:type="default" r:id="rId90"/>
<w:pgSz w:w="{{ width }}" w:h="{{ height }}"/>
<w:pgMar w:top="1247" w:right="1134" w:bottom="1134" w:left="1134" w:header="567" w:footer="567" w:gutter="0"/>
</w:sectPr></w:body>
</w:document>
