# shellcheck shell=sh
# The container's first process. It lists the programs on PATH, and then keeps the container open
# until its standard input closes, which the system sees to however we die.

# Each command ends by killing every process that it can see. That must never be the machine's.
if [ $$ != 1 ]; then
    echo "the engine's settings give the container no process list of its own" >&2
    exit 1
fi

IFS=:
for folder in $PATH; do
    for program in "$folder"/*; do
        if [ -f "$program" ] && [ -x "$program" ]; then
            printf '%s\n' "$program"
        fi
    done
done
echo ready
exec >/dev/null 2>&1

# Nothing inside can kill a first process, and while it waits for a child it reaps all orphans.
# That child is killed with the rest after each command, so it is started again.
until (while read -r _; do :; done); do :; done
