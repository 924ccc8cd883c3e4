#!/bin/bash
# The network broker, against two loopback servers of this test's own.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker wall

for server in granted other; do
    "$build/tests/supervisor/greeter_program" >$server.port 2>$server.log &
    background+=($!)
    await test -s $server.port
done
port=$(<granted.port) other=$(<other.port)
refusal='denied by the sandbox: grant it with --connect'

expect ok 'hello ok' --connect "127.0.0.1:$port" connect 127.0.0.1 "$port"
expect ok 'hello ok' --connect "127.0.0.0/8:$port" connect LocalHost "$port"
expect ok "$refusal 127.0.0.1:$other" connect 127.0.0.1 "$other"
same "$report" "*{\"capability\": \"network.connect\", \"target\": \"127.0.0.1:$other\", \"count\": 1}*"
expect ok "$refusal 127.0.0.1:$other" --connect "127.0.0.1:$port" connect 127.0.0.1 "$other"
expect ok "$refusal *" --connect "127.0.0.1:$other" --deny network.connect connect 127.0.0.1 "$other"

# Neither a name nor a wide block grants a loopback address, in any spelling.
for rule in localhost '*' 0.0.0.0/0; do
    expect ok "$refusal 127.0.0.1:$other" --connect "$rule:$other" connect localhost "$other"
    expect ok "$refusal 127.0.0.1:$other" --connect "$rule:$other" connect ::ffff:127.0.0.1 "$other"
done
same "$(wc -l <granted.log) $(wc -l <other.log)" '2 0'

finish
