#!/bin/bash
# Choosing a collector; its log and beans; and its barriers, in interpreted and compiled code.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh
java_compile -d classes "$root"/tests/worker/gc/Observed.java "$root"/tests/java/heap/Cycles.java \
    "$root"/tests/java/support/{Check,Digest}.java || exit

# The lines of the last run's log that match, with every number as N.
logged() {
    grep -E "$1" <<<"$out" | sed -E 's/[0-9]+(\.[0-9]+)?([^ 0-9]|$)/N\2/g; s/ +\]/]/' | sort -u
}

for flag in -XX:+UseParallelGC -XX:+UseG1GC; do
    expect ok "$(hotspot -XX:-UseSerialGC $flag -cp classes Observed 2>/dev/null | tr '[]' '??')" $flag -cp classes Observed
done
expect ok 'ParNew?Par Eden Space, Par Survivor Space?*MarkSweepCompact*Tenured Gen?' -XX:+UseParNewGC -cp classes Observed
expect ok 'ParNew*ConcurrentMarkSweep*CMS Old Gen?' -XX:+UseParNewGC -XX:+UseConcMarkSweepGC -cp classes Observed
echo '{"collector": "G1"}' >policy.json
expect ok '*?info??gc? Using G1*' --policy policy.json -Xlog:gc -cp classes Observed
expect ok '*Using Serial*' --policy policy.json -XX:+UseSerialGC -verbose:gc -cp classes Observed
expect ok '*Using Parallel*' --policy policy.json --collector parallel -Xlog:gc -cp classes Observed
for words in '-XX:+UseG1GC -XX:+UseParallelGC' '--collector zgc' -Xlog:gc:file=log -XX:InitiatingHeapOccupancyPercent=101; do
    # shellcheck disable=SC2086 # several words
    run $words -cp classes Observed
    same "$status $err" '125 *@(selected already|parnew, cms or g1|go to stdout|at most 100)*'
done

expect ok '*' -XX:+PrintGCDetails -cp classes Observed
same "$(logged 'GC.0. (Pause|DefNew|Tenured|User)' | tr '[]()' '<><>')" "\
<Ns><info><gc,cpu> GC<N> User=Ns Sys=Ns Real=Ns
<Ns><info><gc,heap> GC<N> DefNew: NK<NK>->NK<NK> Eden: NK<NK>->NK<NK> From: NK<NK>->NK<NK>
<Ns><info><gc,heap> GC<N> Tenured: NK<NK>->NK<NK>
<Ns><info><gc,start> GC<N> Pause Full <System.gc<>>
<Ns><info><gc> GC<N> Pause Full <System.gc<>> NM->NM<NM> Nms"

# A concurrent cycle frees old objects and a class, with no full collection but the one that is asked for.
eager=(-Xmn1m -XX:MaxTenuringThreshold=0 -XX:InitiatingHeapOccupancyPercent=0 -XX:CMSInitiatingOccupancyFraction=0)
expect ok '*(Concurrent Start)*Pause Remark*Pause Cleanup*(Mixed)*Humongous regions*unloaded [1-9]*' -XX:+UseG1GC '-Xlog:gc*' \
    "${eager[@]}" -Xmx32m -cp classes Observed churn
same "$err" "G1 Young Generation=$(grep -c 'Pause Young.*ms$' <<<"$out")
G1 Concurrent GC=$(grep -Ec 'Pause (Remark|Cleanup).*ms$' <<<"$out")
G1 Old Generation=1"
expect ok '*Using Concurrent Mark Sweep*Initial Mark*Concurrent Preclean*Pause Remark*Concurrent Sweep*unloaded [1-9]*' \
    -XX:+UseConcMarkSweepGC -Xlog:gc "${eager[@]}" -Xmx32m -cp classes Observed churn
same "$(grep -c 'Pause Full' <<<"$out")" 1

expect ok '*' -cp classes heap.Cycles
digest=$out
for words in 'g1 -Xint' g1 'g1 --cpus 2 -XX:+StartAllCarriers' 'cms --cpus 2' 'parallel --cpus 2'; do
    # shellcheck disable=SC2086 # several words
    expect ok "$digest" --collector $words "${eager[@]}" -XX:ParallelGCThreads=2 -XX:+VerifyHeap -Xmx24m -cp classes heap.Cycles
done
finish
