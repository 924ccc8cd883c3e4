#!/bin/bash
# `cordon policy`, the samples, and the manual's copies of the tables.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker wall

for sample in "$root"/etc/*.json; do
    "$cordon" policy check "$sample" >applied.json
    same "$? $("$cordon" policy check applied.json --ceiling applied.json >/dev/null && echo fits)" '0 fits'
done

mkdir folder
printf '\xef\xbb\xbf{"files": {"read": ["data"]},\r\n "env": {"TOKEN": "hush"}, "limits": {"memory": "1.5 GB"}}\r\n' \
    >folder/policy.json
same "$("$cordon" policy check folder/policy.json | xargs)" "*read: ? $work/folder/data ?*env: ? TOKEN ?*memory: 1536m*"
same "$("$cordon" policy check <(cat folder/policy.json) | xargs)" "*read: ? $work/data ?*"
echo '{}' >none.json
same "$("$cordon" policy check folder/policy.json --ceiling none.json 2>&1; echo $?)" \
    $'cordon: files.read asks for *\n1'
echo '{"limits": {"cpu-time": 1}}' >typo.json
same "$("$cordon" policy check typo.json 2>&1)" \
    "cordon: typo.json: unknown key 'limits.cpu-time'; did you mean 'limits.cpu_time'?"
same "$("$cordon" policy check /dev/zero 2>&1)" '*larger than 8 MiB'
same "$("$cordon" policy suggest none.json 2>&1)" '*not a report*'

echo '{"denied": [{"capability": "network.connect", "target": "example.com:PORT"},
      {"capability": "process", "target": "ls"}, {"capability": "file.write", "target": "/srv/out"}]}' >report.json
same "$("$cordon" policy suggest report.json 2>&1 | xargs)" \
    'cordon: no grant covers process (ls) { files: { write: ? /srv/out ? }, network: { connect: ? example.com:[*] ? } }'

for table in capabilities:policy syscalls:security; do
    "$cordon" policy "${table%:*}" >rows
    same "$? $(($(wc -l <rows) > 2)) $(grep -vxFf "$root/docs/${table#*:}.md" rows)" '0 1 '
done
finish
