# Run with `sh test_slug.sh`.

. ./check.sh

check "keeps a plain word" "rust" "rust"
check "lowers capitals" "Rust" "rust"
check "joins words" "agent loops" "agent-loops"
check "drops punctuation" "why, though" "why-though"
check "squeezes gaps" "one   budget" "one-budget"
check "trims the ends" "  done?" "done"
finish
