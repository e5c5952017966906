# shellcheck shell=sh
# Runs the command in "$@", ends whatever it has left behind, and reports on standard error.
#
# The command inherits this environment, so the variables here have names that no job would use.
spinloop_mark=$1
spinloop_stderr=$2
shift 2

# This starts no process, because the command may have used up all that are allowed.
count_oom_kills() {
    spinloop_kills=0
    for spinloop_file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
        [ -r "$spinloop_file" ] || continue
        while read -r spinloop_name spinloop_count; do
            if [ "$spinloop_name" = oom_kill ]; then
                spinloop_kills=$spinloop_count
            fi
        done <"$spinloop_file"
    done
}

# Scripts often end with `kill 0`, which reaches this shell too.
trap : HUP INT QUIT TERM USR1 USR2

count_oom_kills
spinloop_kills_before=$spinloop_kills
(exec "$@" 2>&"$spinloop_stderr")
spinloop_status=$?

# This reaches what has left the command's session too.
kill -9 -1 2>/dev/null
count_oom_kills
echo "$spinloop_mark $spinloop_status $((spinloop_kills - spinloop_kills_before))" >&2
exit "$spinloop_status"
