// flags: -Djava.util.logging.SimpleFormatter.format=%2$s|%3$s|%4$s|%5$s%6$s%n
// compare: stderr
package library;

import static support.Check.print;

import java.util.logging.Level;
import java.util.logging.Logger;

/** java.util.logging reads the JDK's configuration and finds its caller on the stack. */
public class Logging {
    public static void main(String[] args) {
        Logger parent = Logger.getLogger("shop");
        Logger child = Logger.getLogger("shop.till");
        print(child.getParent() == parent, parent.getParent().getLevel(),
              parent.getParent().getHandlers()[0].getClass());
        child.info("opened");
        child.fine("below the level");
        child.log(Level.WARNING, "{0} left of {1}", new Object[] {3, 1000});
        child.log(Level.SEVERE, "failed", new IllegalStateException("jammed"));
        parent.setLevel(Level.SEVERE);
        child.warning("silenced by the parent");
        System.getLogger("platform").log(System.Logger.Level.ERROR, () -> "through System.Logger");
        java.lang.ref.Reference.reachabilityFence(parent);
    }
}
