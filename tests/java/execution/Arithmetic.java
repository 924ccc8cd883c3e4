package execution;

import static support.Sweep.bits;
import static support.Sweep.doubles;
import static support.Sweep.floats;
import static support.Sweep.ints;
import static support.Sweep.longs;

/** Every arithmetic, logic, shift and comparison opcode on every pair of edge values. */
public class Arithmetic {
    public static void main(String[] args) {
        ints("iadd", (a, b) -> a + b);
        ints("isub", (a, b) -> a - b);
        ints("imul", (a, b) -> a * b);
        ints("idiv", (a, b) -> a / b);
        ints("irem", (a, b) -> a % b);
        ints("ineg", (a, b) -> -a);
        ints("ishl", (a, b) -> a << b);
        ints("ishr", (a, b) -> a >> b);
        ints("iushr", (a, b) -> a >>> b);
        ints("iand", (a, b) -> a & b);
        ints("ior", (a, b) -> a | b);
        ints("ixor", (a, b) -> a ^ b);
        ints("iinc", (a, b) -> (a += 127) ^ (b -= 128) ^ (a += 32767) * (b -= 32768));
        ints("if_icmp", (a, b) -> bits(a == b, a != b, a < b, a <= b, a > b, a >= b));
        ints("if", (a, b) -> bits(a == 0, a != 0, a < 0, a <= 0, a > 0, a >= 0));

        longs("ladd", (a, b) -> a + b);
        longs("lsub", (a, b) -> a - b);
        longs("lmul", (a, b) -> a * b);
        longs("ldiv", (a, b) -> a / b);
        longs("lrem", (a, b) -> a % b);
        longs("lneg", (a, b) -> -a);
        longs("lshl", (a, b) -> a << b);
        longs("lshr", (a, b) -> a >> b);
        longs("lushr", (a, b) -> a >>> b);
        longs("land", (a, b) -> a & b);
        longs("lor", (a, b) -> a | b);
        longs("lxor", (a, b) -> a ^ b);
        longs("lcmp", (a, b) -> bits(a == b, a != b, a < b, a <= b, a > b, a >= b));

        floats("fadd", (a, b) -> a + b);
        floats("fsub", (a, b) -> a - b);
        floats("fmul", (a, b) -> a * b);
        floats("fdiv", (a, b) -> a / b);
        floats("frem", (a, b) -> a % b);
        floats("fneg", (a, b) -> -a);
        floats("fconst", (a, b) -> (a + 0f) * 2f - b * 1f);
        floats("fcmp", (a, b) -> bits(a == b, a != b, a < b, a <= b, a > b, a >= b));
        floats("fcmp negated", (a, b) -> bits(!(a < b), !(a <= b), !(a > b), !(a >= b)));

        doubles("dadd", (a, b) -> a + b);
        doubles("dsub", (a, b) -> a - b);
        doubles("dmul", (a, b) -> a * b);
        doubles("ddiv", (a, b) -> a / b);
        doubles("drem", (a, b) -> a % b);
        doubles("dneg", (a, b) -> -a);
        doubles("dconst", (a, b) -> (a + 0d) - b * 1d);
        doubles("unfused", (a, b) -> a * b + a);
        doubles("dcmp", (a, b) -> bits(a == b, a != b, a < b, a <= b, a > b, a >= b));
        doubles("dcmp negated", (a, b) -> bits(!(a < b), !(a <= b), !(a > b), !(a >= b)));
    }
}
