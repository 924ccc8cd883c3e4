#!/bin/bash
set -eu
cp etc/*.json "$1"
echo '{"network": {"connect": ["[fd00::]/8:*", "10.0.0.0/8:80", "*:1", "A.b.:2"]}, "env": {"A": "b", "C": null},
       "limits": {"cpus": "none", "cpu_time": 0.25, "disk": "1.5 GiB"}}' >"$1/every-form.json"
