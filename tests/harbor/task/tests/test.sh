#!/bin/sh
if grep -qsx hello /app/hello.txt && [ ! -e /app/spliced ]; then
    echo 1 >/logs/verifier/reward.txt
else
    echo 0 >/logs/verifier/reward.txt
fi
