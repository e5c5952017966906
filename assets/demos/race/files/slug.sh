# Prints a title as it should stand in a URL.
slug() {
    echo "$1"
}
