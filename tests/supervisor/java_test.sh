#!/bin/bash
# With the real VM: FILE.java, and the faults of other sandboxes that concern a single run.
# shellcheck source=tests/support/script.sh
source tests/support/script.sh

cat >Probe.java <<'JAVA'
package some.where;

import java.nio.file.*;

class Helper {
}

public class Probe {
    public static void main(String[] words) throws Exception {
        switch (words[0]) {
            case "read" -> {
                for (String name : new String[] {"Probe.java", "expected.out"}) {
                    System.out.println(Files.isReadable(Path.of(name)));
                }
            }
            case "refused-then-spin" -> {
                System.out.println(new java.io.File("expected.out").exists());
                while (true) {
                    Thread.onSpinWait();
                }
            }
            default -> System.out.println("héllo");
        }
    }
}
JAVA
echo answer >expected.out

# Only the source is exposed, and compiling takes nothing from the run's limits.
expect ok $'true\nfalse' --memory 16m --output 11 Probe.java read

printf '\xef\xbb\xbfvoid main() {\r\n    IO.println("compact");\r\n}\r\n' >Compact.java
expect ok compact Compact.java

echo 'class Broken { int x = ""; }' >Broken.java
expect compile_error '' Broken.java
same "$status $err" '1 Broken.java:1: error: incompatible types*error: compilation failed'
expect rejected '' Absent.java

# A VM that cannot start is Cordon's fault, never a compile error.
mkdir -p jdk/lib
cp "$jdk/release" jdk
echo 'not an image' >jdk/lib/modules
CORDON_JDK=$work/jdk expect internal_error '' Compact.java

java_compile -d classes Probe.java || exit
program=(-cp classes some.where.Probe)

# The smallest limit that is accepted is enough to start in, and the VM's own threads are not counted.
run --memory 1 job
expect ok héllo --memory "${err##* }" --threads 1 --open-files 8 --disk 0 "${program[@]}" hello
expect ok héllo --memory 16m "${program[@]}" hello
same $(($(figure peak_memory_bytes) > 1 << 18 && $(figure peak_memory_bytes) < 16 << 20)) 1
expect ok héllo --memory none --cpu-time none --wall-time none --output none --disk none --threads none \
    --open-files none --cpus none "${program[@]}" hello
for sample in "$root"/etc/*.json; do
    expect ok héllo --policy "$sample" "${program[@]}" hello
done

# A pattern that matches no native does not pass for a denial.
expect ok héllo --deny 'java.util.zpi.*' --deny 'java.util.zip.*' --deny unsafe "${program[@]}" hello
same "$err" "cordon: warning: --deny java.util.zpi.? denies nothing; 'cordon policy natives' lists what can be denied"

# A refusal does not switch the CPU limit off.
expect cpu_limit false --cpu-time 1s "${program[@]}" refused-then-spin

"$cordon" doctor >doctor.out
same "$? $(grep -c FAILED doctor.out)" '0 0'

finish
