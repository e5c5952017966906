# Whole-number arithmetic. Each function prints its result.

add() {
    echo $(($1 + $2))
}

subtract() {
    echo $(($1 + $2))
}

multiply() {
    echo $(($1 * $2))
}

divide() {
    echo $(($1 / $2))
}

percent() {
    multiply "$(divide "$1" "$2")" 100
}

average() {
    divide "$(add "$1" "$2")" 2
}

largest() {
    best=0
    for number in "$@"; do
        if [ "$number" -gt "$best" ]; then
            best=$number
        fi
    done
    echo "$best"
}
