// stress: 20
package execution;

import static support.Check.print;
import static support.Check.show;

import support.Edges;

/** Fields of every width, packed across a hierarchy, neither overlap nor lose their sign. */
public class Fields {
    static class Base implements Cloneable {
        byte first;
        long wide;
        Object reference;
        boolean flag;
        int hidden = 1;

        @Override
        public Object clone() throws CloneNotSupportedException {
            return super.clone();
        }
    }

    static class Middle extends Base {
        short small;
        volatile byte second;
        float single;
    }

    static class Leaf extends Middle {
        char letter;
        volatile double real;
        volatile String text;
        int hidden = 2;

        void dump() {
            print(first, wide, reference, flag, small, second, single, (int) letter, real, text, hidden,
                  super.hidden);
        }
    }

    static byte staticByte;
    static volatile long staticLong;
    static char staticChar;
    static double staticDouble;
    static short staticShort;
    static boolean staticFlag;
    static float staticFloat;
    static Object staticReference;

    static final String TEXT = "constant";
    static final long LONG = Long.MIN_VALUE;
    static final double DOUBLE = -0d;
    static final float FLOAT = 1.5f;
    static final char CHAR = '\uffee';
    static final byte BYTE = -3;
    static final boolean BOOLEAN = true;

    @Override
    protected Object clone() throws CloneNotSupportedException {
        return super.clone();
    }

    public static void main(String[] args) throws Exception {
        Leaf leaf = new Leaf();
        leaf.dump();
        for (long value : Edges.LONGS) {
            leaf.text = Long.toHexString(value);
            staticDouble = leaf.real = value;
            staticChar = leaf.letter = (char) value;
            staticFloat = leaf.single = value;
            leaf.second = (byte) ~value;
            staticShort = leaf.small = (short) value;
            staticFlag = leaf.flag = value < 0;
            staticReference = leaf.reference = value;
            staticLong = leaf.wide = value;
            staticByte = leaf.first = (byte) value;
            ((Base) leaf).hidden += leaf.hidden++;
            leaf = (Leaf) leaf.clone();
            leaf.dump();
            print(staticByte, staticLong, (int) staticChar, staticDouble, staticShort, staticFlag, staticFloat,
                  staticReference);
        }
        // javac folds constants into their users, so only reflection reads what ConstantValue stored.
        for (String name : new String[] {"TEXT", "LONG", "DOUBLE", "FLOAT", "CHAR", "BYTE", "BOOLEAN"}) {
            print(name, Fields.class.getDeclaredField(name).get(null));
        }
        show("not cloneable", () -> new Fields().clone());
    }
}
