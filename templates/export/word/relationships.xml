<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
{% set KINDS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/" %}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
{% for part in ["styles", "numbering", "settings", "webSettings", "fontTable", "footnotes", "comments"] %}
<Relationship Id="rId{{ loop.index }}" Type="{{ KINDS }}{{ part }}" Target="{{ part }}.xml"/>
{% endfor %}
<Relationship Id="rId8" Type="{{ KINDS }}theme" Target="theme/theme1.xml"/>
<Relationship Id="rId90" Type="{{ KINDS }}footer" Target="footer1.xml"/>
</Relationships>
