#!/usr/bin/env bash
# Write requirements.txt: exact versions for every supported Python and system. Needs uv.
# Pass --upgrade to move to newer releases.
set -euo pipefail
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
    --no-annotate --no-header --quiet --output-file requirements.txt "$@"
