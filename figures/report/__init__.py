"""The report: `content` builds one document, which `html` and `markdown` write out."""
