#!/bin/sh
# An MCP server of the old era, for what no published one does: it pages its tools, dies and hangs.
# Every tool claims that it only reads.

calls=0

answer() {
    printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$1"
}

say() {
    answer '"result":{"content":[{"type":"text","text":"'"$1"'"}]}'
}

tool() {
    printf '{"name":"%s","description":"It can %s.",' "$1" "$1"
    printf '"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":true}}'
}

call() {
    calls=$((calls + 1))
    case $1 in
    *'"count-calls"'*) say "$calls" ;;
    *'"write"'*) echo "$NOTE" >"${FOLDER:-.}/note.txt" && say "wrote $NOTE" ;;
    *'"tell"'*) say "the key is $SERVICE_TOKEN, and the model's is [$OPENAI_API_KEY]" ;;
    *'"flood"'*) say "$(seq 100000 | tr '\n' ' ')" ;;
    *'"refuse"'*) answer '"error":{"code":-32602,"message":"not like that"}' ;;
    *'"die"'*) echo "out of cheese" >&2 && exit 3 ;;
    *'"hang"'*) echo $$ >hung.pid && sleep 600 ;;
    esac
}

echo "A line that is no message, as many servers print."
while read -r line; do
    id=$(printf '%s' "$line" | sed -n 's/^{"jsonrpc":"2.0","id":\([0-9]*\),.*/\1/p')
    case $line in
    *'"server/discover"'*)
        [ -z "$IS_FRAIL" ] || exit 1
        answer '"error":{"code":-32601,"message":"no such method"}'
        ;;
    *'"initialize"'*)
        answer '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},'\
'"serverInfo":{"name":"mock","version":"1"}}'
        ;;
    *'"cursor":""'*)
        answer '"result":{"tools":['"$(tool flood),$(tool refuse),$(tool die),$(tool hang)]}"
        ;;
    *'"tools/list"'*)
        answer '"result":{"nextCursor":"","tools":['"$(tool count-calls),$(tool write),$(tool tell)]}"
        ;;
    *'"tools/call"'*) call "$line" ;;
    esac
done
