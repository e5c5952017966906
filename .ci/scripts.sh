#!/usr/bin/env bash
# Lints the shell scripts, the Python, JavaScript and Go, and the workflow, with the tools on PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

# Fixtures are frozen as they were recorded, so nothing that a linter finds there can be mended.
not_fixtures=':!tests/fixtures'
# The demos are small projects with bugs put in for a model to find. They are linted, but they are
# not held to the layout and the types of our own source.
not_demos=':!assets/demos'

mapfile -t shell < <(git ls-files .ci/run '*.sh' "$not_fixtures" "$not_demos")
mapfile -t demo_shell < <(git ls-files 'assets/demos/*.sh')
shellcheck --external-sources "${shell[@]}"
shellcheck --shell=sh --external-sources --source-path=SCRIPTDIR "${demo_shell[@]}"

mapfile -t all_python < <(git ls-files '*.py' "$not_fixtures")
mapfile -t python < <(git ls-files '*.py' "$not_fixtures" "$not_demos")
mapfile -t without_harbor < <(printf '%s\n' "${python[@]}" | grep -Ev '^(assets|tests)/harbor/')
ruff check --config .ci/ruff.toml --no-cache "${all_python[@]}"
ruff format --config .ci/ruff.toml --no-cache --check "${python[@]}"
mypy --config-file .ci/mypy.ini "${without_harbor[@]}"
# Harbor's types are in the environment of its validator, beside the folder of tools.
harbor_python=$(dirname "$(command -v atif-validate)")/../harbor/bin/python3
MYPYPATH=tests/mock mypy --config-file .ci/mypy.ini --python-executable "$harbor_python" \
    assets/harbor tests/harbor

# The editor's extension has a linter of its own.
mapfile -t javascript < <(git ls-files 'assets/quickjs/*js' 'examples/*.js')
NODE_PATH=$(dirname "$(command -v eslint)")/../javascript-linters/node_modules \
    eslint --config .ci/eslint.config.cjs --max-warnings 0 "${javascript[@]}"
tsc --project .ci/tsconfig.json

mapfile -t go < <(git ls-files '*.go' "$not_fixtures")
for file in "${go[@]}"; do
    gofmt "$file" | diff --unified "$file" -
    GOOS=wasip1 GOARCH=wasm go vet "$file"
done

actionlint .github/workflows/*.yml
# shellcheck disable=SC2016 # The backticks are Markdown's.
sed -n '/^```yaml$/,/^```$/{/^```/!p}' docs/teams.md | actionlint -
