#!/bin/bash
# The kernel wall holds alone, against a worker that makes system calls itself. Every target is one that this test made.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
use_worker wall

declare -A numbers
while read -r _ name number; do
    numbers[${name#__NR_}]=$number
done < <(echo '#include <sys/syscall.h>' | gcc -E -dM - | grep '^#define __NR_')

refused() {
    expect violation '' syscall "${numbers[$1]}" "${@:2}"
    same "$status $err" "126 cordon: violation: the kernel wall refused system call ${numbers[$1]} *"
}

# It holds pipes, the jimage and the brokers' sockets; no descriptor of its caller's, and no environment.
expect ok 'pppfpppss 0' descriptors 3</dev/null 20</dev/null

# Code runs from one view, and is written through the other.
expect ok 42 run_code
expect crash '' fault
same "$status $err" '126 cordon: crash: the VM failed with SIGSEGV (address 0x200040000000) at pc 0x*'

if is_sanitized; then
    skip 'the filter, which is wider under a sanitizer'
    finish
    exit
fi

# Every call that is not listed. The kernel lets the two calls of its probes past any filter, and itself refuses them.
allowed=' 335 336 '
for name in $("$cordon" policy syscalls | cut -d '|' -f 4 | tr , '\n' | cut -s -d '`' -f 2); do
    allowed+="${numbers[$name]} "
done
for number in {0..511}; do
    [[ $allowed != *" $number "* ]] || continue
    "$cordon" run syscall "$number" -1 -1 -1 -1 -1 -1 2>"$stage/err"
    same "$? $(<"$stage/err")" "126 cordon: violation: the kernel wall refused system call $number *"
done

# The other system-call tables. A kernel without the 32-bit one faults instead.
expect violation '' syscall $((0x40000000 + numbers[getpid]))
expect '@(violation|crash)' '' old_abi

# Files and their metadata, even where the broker would grant them.
echo kept >file
refused open file 0
refused openat -100 file 1
refused newfstatat -100 file 0 0
refused readlink file
refused chmod file 0
refused unlink file
refused fchmod 5 0
refused execve "$cordon"
same "$(cat file) $(stat -c %a file)" 'kept 6??'

# Another process of the same user.
sleep 60 &
background+=($!)
refused kill $! 15
refused tgkill $! $! 15
refused ptrace 16 $!
refused pidfd_open $! 0
refused prlimit64 $! 0 0 0
refused setpriority 0 $! 19
refused sched_setaffinity $! 0 0
refused process_vm_readv $!
refused clock_gettime $((~$! << 3 | 2)) 0
refused fcntl 2 8 $! # F_SETOWN
same "$(kill -0 $! && echo alive)" alive

# Arguments that listed calls may not take, also with bits set that the kernel would ignore.
refused fcntl 5 1024 0              # F_SETLEASE
refused fcntl 5 4 0x4000            # F_SETFL with O_DIRECT
refused fcntl 2 1031 1048576        # F_SETPIPE_SZ
refused fcntl 2 $((1 << 32 | 8)) 0
refused ioctl 2 0x5412 x            # TIOCSTI
refused rt_sigaction 31 0 0 8       # SIGSYS
refused rt_sigaction $((1 << 32 | 31)) 0 0 8
refused sendto 9 x 1 0 address 16
refused sendto 9 x 1 0x20000000 0 0 # MSG_FASTOPEN
refused setsockopt 9 0 4 x 1        # IP_OPTIONS
refused mmap 0 4096 7 0x22 -1 0     # PROT_EXEC
refused mmap 0 4096 5 0x02 5 0
refused mmap 0x300000000000 4096 3 0x32 -1 0 # MAP_FIXED
refused mmap 0 4096 3 0x21 -1 0     # shared and anonymous
refused mmap 0 4096 3 0x122 -1 0    # MAP_GROWSDOWN
refused madvise 0 0 12              # MADV_MERGEABLE
expect ok ok syscall "${numbers[fcntl]}" 5 4 0x800 # F_SETFL with O_NONBLOCK
expect ok ok syscall "${numbers[mmap]}" 0 4096 3 0x22 -1 0
expect ok EACCES syscall "${numbers[mmap]}" 0 4096 3 0x01 5 0

# Memory past the limit, by each route.
expect ok '6[0-9]' --memory 64m map
expect ok '6[0-9]' --memory 64m --cpus 3 map
expect memory_limit '' --memory 16m hoard
same "$status $err" '124 cordon: memory_limit: the program ran out of memory (--memory 16m)'
expect memory_limit '' --memory 16m page_tables

# What the kernel says of a running worker, which dies with its supervisor. The file broker then removes the scratch.
"$cordon" run --wall-time 30s --cpus 3 --write . fill . 1 0 >ready &
supervisor=$!
await test -s ready
read -r worker _ <"/proc/$supervisor/task/$supervisor/children"
threads=("/proc/$worker/task"/*)
same ${#threads[@]} 3
for thread in "${threads[@]}"; do
    same "$(grep -E '^(CapPrm|CapEff|NoNewPrivs|Seccomp):' "$thread/status" | cut -f 2 | xargs)" '+(0) +(0) 1 2'
done
same "$(grep -c ' .wx. ' "/proc/$worker/maps")" 0
disown
kill -KILL $supervisor
all_is_gone() {
    ! grep -qs '^State:.[RSD]' "/proc/$worker/status" && [ -z "$(ls "$TMPDIR")" ]
}
await all_is_gone
finish
