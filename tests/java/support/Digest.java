package support;

/** An order-sensitive checksum, for sweeps with too many results to print. All NaNs count as equal. */
public final class Digest {
    private long state = 1;

    public Digest add(long value) {
        state = (state ^ value) * 0x9e3779b97f4a7c15L + 1;
        state ^= state >>> 29;
        return this;
    }

    public Digest add(double value) {
        return add(Double.doubleToLongBits(value));
    }

    public Digest add(boolean value) {
        return add(value ? 1 : 2);
    }

    public Digest add(String text) {
        return add(text == null ? -1 : text.hashCode());
    }

    public Digest add(Throwable thrown) {
        return add(thrown.getClass().getName()).add(thrown.getMessage());
    }

    @Override
    public String toString() {
        return Long.toHexString(state);
    }
}
