import os
from pathlib import Path

import pytest

from certiform.verify.language.files.marks import keyed_displays
from certiform.verify.language.tex.source.document import document


@pytest.fixture
def loaded(tmp_path, monkeypatch):
    """Writes a document, in which @@ is a mark. Gives each display with its keys."""
    (folder := tmp_path / "paper").mkdir()
    monkeypatch.chdir(folder)

    def load(main, files=None, start="main.tex"):
        for name, content in {"main.tex": main, **(files or {})}.items():
            path = Path(os.fsdecode(name.encode()))
            path.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, str):
                content = content.replace("@@", "\n% certiform: check\n").encode()
            path.write_bytes(content)
        return list(keyed_displays(document(Path(start))))

    return load


@pytest.fixture
def marked(loaded):
    """The text of each marked display, with no blanks, or else why it is refused."""

    def text(display):
        tokens = display.tokens[display.opener.text != "$" :]
        problems = [each.problem for each in tokens if each.problem]
        return f"refused: {problems[0]}" if problems else "".join(each.text for each in tokens)

    return lambda *document, **options: [
        text(display) for display, _ in loaded(*document, **options) if display.marks
    ]
