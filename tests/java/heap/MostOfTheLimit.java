// cordon-only: 0
// modes: default
package heap;

import static support.Check.equal;

/** A guest can keep 80% of the default 256m alive, and go on making garbage. */
public class MostOfTheLimit {
    public static void main(String[] args) {
        int pieceSize = 1024;
        long[][] pieces = new long[(int) (0.8 * (256 << 20)) / pieceSize][];
        for (int i = 0; i < 3 * pieces.length / 2; i++) {
            pieces[i % pieces.length] = new long[(pieceSize - 16) / Long.BYTES];
            pieces[i % pieces.length][0] = i % pieces.length;
        }
        for (int i = 0; i < pieces.length; i++) {
            equal((long) i, pieces[i][0]);
        }
    }
}
