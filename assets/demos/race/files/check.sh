# What both sets of tests share. They print TAP, and fail if any test does.

. ./slug.sh

count=0
failures=0

# check NAME TITLE EXPECTED
check() {
    count=$((count + 1))
    actual=$(slug "$2" 2>&1)
    if [ "$actual" = "$3" ]; then
        echo "ok $count - $1"
    else
        failures=$((failures + 1))
        echo "not ok $count - $1"
        echo "# expected $3, got $actual"
    fi
}

finish() {
    echo "1..$count"
    [ "$failures" -eq 0 ]
}
