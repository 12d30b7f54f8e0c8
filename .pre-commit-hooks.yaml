- id: certiform
  name: certiform
  description: Prove or refute the claims in changed claims files and marked LaTeX papers.
  entry: certiform check --changed
  language: python
  files: (\.claims\.toml|\.tex|\.ltx|\.sty|\.cls)$
  require_serial: true
