# The held-out check, which no branch gets to see.

. ./check.sh

check "takes another title" "Hello, World!" "hello-world"
check "keeps digits" "Top 10 Tips" "top-10-tips"
finish
