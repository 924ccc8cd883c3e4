package jdk.internal.cordon;

/** How each signal is handled, in the numbers of jdk.internal.misc.Signal: 0 by default, 1 ignored, 2 in Java. */
final class Signals {
    private static final long RESERVED = -1;
    private static final int QUIT = 3;
    private static final int ILL = 4;
    private static final int FPE = 8;
    private static final int KILL = 9;
    private static final int SEGV = 11;
    private static final int STOP = 19;

    private static final long[] HANDLING = new long[65];

    private Signals() {}

    /** Returns the earlier handling. The signals that HotSpot keeps to itself are refused here too. */
    static synchronized long handle0(int signal, long handling) {
        switch (signal) {
            case QUIT, ILL, FPE, KILL, SEGV, STOP -> {
                return RESERVED;
            }
            default -> {
                long earlier = HANDLING[signal];
                HANDLING[signal] = handling;
                return earlier;
            }
        }
    }
}
