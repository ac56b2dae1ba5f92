version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    misspell:
      ignore-rules: [mosquitto] # a program
  exclusions:
    presets:
      - std-error-handling
    rules:
      # The pages are written in gomponents' elements, which are meant to be imported with a dot.
      - path: internal/front/web/
        text: "dot.imports"
      # A test's helper takes a value so that the test shows it, even if all tests give the same.
      - path: _test\.go
        linters: [unparam]
        text: "always receives"
formatters:
  enable:
    - gofmt
