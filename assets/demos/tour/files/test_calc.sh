# Run with `sh test_calc.sh`. Prints TAP and fails if any test does.

. ./calc.sh

count=0
failures=0

# check NAME EXPECTED COMMAND...
check() {
    name=$1
    expected=$2
    shift 2
    count=$((count + 1))
    actual=$("$@" 2>&1)
    if [ "$actual" = "$expected" ]; then
        echo "ok $count - $name"
    else
        failures=$((failures + 1))
        echo "not ok $count - $name"
        echo "# expected $expected, got $actual"
    fi
}

check "adds" 8 add 5 3
check "subtracts" 2 subtract 5 3
check "multiplies" 15 multiply 5 3
check "divides" 4 divide 12 3
check "takes a percentage" 25 percent 1 4
check "averages" 6 average 4 8
check "finds the largest" 9 largest 3 9 4
check "finds the largest negative" -2 largest -7 -2 -5

echo "1..$count"
[ "$failures" -eq 0 ]
