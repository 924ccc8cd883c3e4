package compiler;

import static support.Sweep.bits;
import static support.Sweep.doubles;
import static support.Sweep.floats;
import static support.Sweep.ints;
import static support.Sweep.longs;

/** The methods of Math, Integer, Long, Float and Double that a compiler replaces with instructions. */
public class NumberIntrinsics {
    static void integers() {
        ints("int counts", (a, b) -> Integer.bitCount(a ^ b) + 64 * Integer.numberOfLeadingZeros(a & b)
            + 4096 * Integer.numberOfTrailingZeros(a & b));
        ints("int reverse", (a, b) -> Integer.reverseBytes(a) * 3L + Integer.reverse(b));
        ints("short reverse", (a, b) -> Short.reverseBytes((short) a) * 3L + Character.reverseBytes((char) b));
        ints("int rotate", (a, b) -> Integer.rotateLeft(a, b) * 3L + Integer.rotateRight(a, 7));
        ints("int bits", (a, b) -> Integer.highestOneBit(a) + 3L * Integer.compress(a, b) + 5L * Integer.expand(a, b));
        ints("int compare", (a, b) -> Integer.compareUnsigned(a, b) * 9 + Integer.compare(a, b) * 3
            + Integer.signum(a));
        ints("int divideUnsigned", Integer::divideUnsigned);
        ints("int remainderUnsigned", Integer::remainderUnsigned);
        ints("int floor", (a, b) -> Math.floorDiv(a, b) * 3L + Math.floorMod(a, b));
        ints("int min, max, abs", (a, b) -> Math.min(a, b) + 3L * Math.max(a, b) + 7L * Math.abs(a));
        ints("int addExact", Math::addExact);
        ints("int subtractExact", Math::subtractExact);
        ints("int multiplyExact", Math::multiplyExact);
        ints("int incrementExact", (a, b) -> Math.incrementExact(a) * 3L + Math.decrementExact(b));
        ints("int negateExact", (a, b) -> Math.negateExact(a) * 3L + Math.absExact(b));

        longs("long counts", (a, b) -> Long.bitCount(a ^ b) + 128 * Long.numberOfLeadingZeros(a & b)
            + 16384 * Long.numberOfTrailingZeros(a & b));
        longs("long reverse", (a, b) -> Long.reverseBytes(a) * 3 + Long.reverse(b));
        longs("long rotate", (a, b) -> Long.rotateLeft(a, (int) b) * 3 + Long.rotateRight(a, 39));
        longs("long bits", (a, b) -> Long.highestOneBit(a) + 3 * Long.compress(a, b) + 5 * Long.expand(a, b));
        longs("long compare", (a, b) -> Long.compareUnsigned(a, b) * 9 + Long.compare(a, b) * 3 + Long.signum(a));
        longs("long divideUnsigned", Long::divideUnsigned);
        longs("long remainderUnsigned", Long::remainderUnsigned);
        longs("long floor", (a, b) -> Math.floorDiv(a, b) * 3 + Math.floorMod(a, b));
        longs("long min, max, abs", (a, b) -> Math.min(a, b) + 3 * Math.max(a, b) + 7 * Math.abs(a));
        longs("long addExact", Math::addExact);
        longs("long subtractExact", Math::subtractExact);
        longs("long multiplyExact", Math::multiplyExact);
        longs("long incrementExact", (a, b) -> Math.incrementExact(a) * 3 + Math.decrementExact(b));
        longs("long negateExact", (a, b) -> Math.negateExact(a) * 3 + Math.toIntExact(b));
        longs("multiplyHigh", Math::multiplyHigh);
        longs("unsignedMultiplyHigh", Math::unsignedMultiplyHigh);
    }

    static void reals() {
        floats("float min", Math::min);
        floats("float max", Math::max);
        floats("float abs", (a, b) -> Math.abs(a));
        floats("float sqrt", (a, b) -> (float) Math.sqrt(a));
        floats("float fma", (a, b) -> Math.fma(a, b, -(a * b)));
        floats("float round", (a, b) -> Math.round(a));
        floats("float signum", (a, b) -> Math.signum(a));
        floats("float bits", (a, b) -> Float.intBitsToFloat(Float.floatToRawIntBits(a) ^ 1 << 31));
        floats("float tests", (a, b) -> bits(Float.isNaN(a), Float.isFinite(a), Float.isInfinite(a))
            + 8d * Float.compare(a, b) + 32d * Float.floatToIntBits(a * b));
        floats("float16", (a, b) -> Float.float16ToFloat(Float.floatToFloat16(a * b)));

        doubles("double min", Math::min);
        doubles("double max", Math::max);
        doubles("double abs", (a, b) -> Math.abs(a));
        doubles("sqrt", (a, b) -> Math.sqrt(a * b));
        doubles("StrictMath.sqrt", (a, b) -> StrictMath.sqrt(a));
        doubles("fma", (a, b) -> Math.fma(a, 0.1, b));
        doubles("floor", (a, b) -> Math.floor(a * b));
        doubles("ceil", (a, b) -> Math.ceil(a * b));
        doubles("rint", (a, b) -> Math.rint(a * b));
        doubles("round", (a, b) -> Math.round(a * b));
        doubles("signum", (a, b) -> Math.signum(a));
        doubles("copySign", (a, b) -> StrictMath.copySign(a, b));
        doubles("double bits", (a, b) -> Double.longBitsToDouble(Double.doubleToRawLongBits(a) ^ 1L << 63));
        doubles("double tests", (a, b) -> bits(Double.isNaN(a), Double.isFinite(a), Double.isInfinite(a))
            + 8d * Double.compare(a, b) + 32d * (Double.doubleToLongBits(a * b) >> 32));
        doubles("conversions", (a, b) -> (int) a + 3d * (long) b + 5d * (int) (float) b + 7d * (long) (float) a);

        // These may differ from HotSpot's in the last place, so they are held to the specification's bound.
        doubles("within an ulp", (a, b) -> bits(
            near(Math.pow(a, b), StrictMath.pow(a, b)), near(Math.exp(a), StrictMath.exp(a)),
            near(Math.log(a), StrictMath.log(a)), near(Math.log10(a), StrictMath.log10(a)),
            near(Math.sin(a % 1e5), StrictMath.sin(a % 1e5)), near(Math.cos(a % 1e5), StrictMath.cos(a % 1e5))));
    }

    static boolean near(double value, double reference) {
        return Double.compare(value, reference) == 0
            || Double.isFinite(reference) && Math.abs(value - reference) <= 2 * Math.ulp(reference);
    }

    public static void main(String[] args) {
        integers();
        reals();
    }
}
