- id: derive
  name: derive check
  description: Fail when a step of a derivation is refuted.
  entry: derive check --fail-on refuted
  language: python
  files: '\.(tex|md|qmd|Rmd|ipynb)$'
  require_serial: true
