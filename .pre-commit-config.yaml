# What `python3 start.py lint` checks, with the tools that it installs. To switch it on: .venv/bin/pre-commit install
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        language: system
        entry: .venv/bin/ruff check --force-exclude
        types: [python]
      - id: ruff-format
        name: ruff format
        language: system
        entry: .venv/bin/ruff format --force-exclude
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        language: system
        entry: .venv/bin/mypy
        files: \.py$|^pyproject\.toml$
        exclude: ^tests/
        pass_filenames: false
      - id: mypy-scripts
        name: mypy, for start.py and .ci
        language: system
        entry: .venv/bin/mypy start.py .ci
        files: ^start\.py$|^\.ci/.*\.py$
        pass_filenames: false
      - id: import-rules
        name: import rules
        language: system
        entry: .venv/bin/lint-imports
        files: \.py$|^\.importlinter$
        exclude: ^tests/
        pass_filenames: false
      - id: javascript
        name: JavaScript lint and types
        language: system
        entry: .venv/bin/python .ci/check_javascript.py
        files: ^app/web/static/.*\.js$|^\.ci/(javascript/|check_javascript)
        pass_filenames: false
