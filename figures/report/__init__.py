"""The report: `content` builds one document, which `html` and `markdown` write out.

Each figure is kept in `drawings` under `CERTIFORM_CACHE`, and drawn again only when certiform or
one of its libraries changes. The catalogue's report is not made again if the one in `--out` came
from the same code and the same replayed proofs. `--no-cache` turns both off.

`report.html` is one page with no script and nothing to fetch; its brackets stretch only with an
installed maths font, such as STIX Two Math.
"""
