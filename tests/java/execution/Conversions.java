package execution;

import static support.Check.print;

import support.Edges;

/** The fifteen conversion opcodes, and the bit patterns of NaNs. */
public class Conversions {
    static float storedFloat;
    static double storedDouble;

    public static void main(String[] args) {
        for (int value : Edges.INTS) {
            print("int", value, (byte) value, (int) (char) value, (short) value, (long) value, (float) value,
                  (double) value);
        }
        for (long value : Edges.LONGS) {
            print("long", value, (int) value, (float) value, (double) value, (long) (int) value);
        }
        for (float value : Edges.FLOATS) {
            print("float", value, (int) value, (long) value, (double) value, (byte) value, (int) (char) value,
                  Float.floatToIntBits(value), Float.floatToFloat16(value));
        }
        for (double value : Edges.DOUBLES) {
            print("double", value, (int) value, (long) value, (float) value, (short) value,
                  Double.doubleToLongBits(value), Double.toHexString(value));
        }
        for (int payload : new int[] {0x7fc00001, 0xffc12345, 0x7fffffff}) {
            storedFloat = Float.intBitsToFloat(payload);
            storedDouble = Double.longBitsToDouble((long) payload << 32 | 0x7ff8000000000005L);
            float[] floats = {storedFloat};
            double[] doubles = {storedDouble};
            print("NaN", Float.floatToRawIntBits(floats[0]), Float.floatToIntBits(floats[0]),
                  Double.doubleToRawLongBits(doubles[0]), Double.doubleToLongBits(doubles[0]), (int) floats[0],
                  (long) doubles[0]);
        }
    }
}
