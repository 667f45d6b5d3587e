version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
    - nolintlint
    - copyloopvar
    - usestdlibvars
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt
