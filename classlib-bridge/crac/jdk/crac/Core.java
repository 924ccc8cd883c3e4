package jdk.crac;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * As much of the CRaC API as the org.crac library looks for. These classes are defined on a function's class path, and
 * are trusted no more than its own.
 */
public final class Core {
    private static final GlobalContext GLOBAL = new GlobalContext();

    /** For jdk.internal.cordon.CracHooks. */
    static final Callable<Void> BEFORE = () -> GLOBAL.tell(true);
    static final Callable<Void> AFTER = () -> GLOBAL.tell(false);

    private Core() {}

    public static Context<Resource> getGlobalContext() {
        return GLOBAL;
    }

    public static void checkpointRestore() throws CheckpointException, RestoreException {
        throw new UnsupportedOperationException("a function's image is made when it is deployed");
    }

    private static final class GlobalContext extends Context<Resource> {
        private final List<Resource> resources = new CopyOnWriteArrayList<>();

        @Override
        public void register(Resource resource) {
            resources.add(resource);
        }

        /** What was registered last is closed first, and opened last. */
        Void tell(boolean isBefore) throws Exception {
            Resource[] all = resources.toArray(new Resource[0]);
            for (int index = 0; index < all.length; index++) {
                if (isBefore) {
                    all[all.length - 1 - index].beforeCheckpoint(this);
                } else {
                    all[index].afterRestore(this);
                }
            }
            return null;
        }

        @Override
        public void beforeCheckpoint(Context<? extends Resource> context) throws Exception {
            tell(true);
        }

        @Override
        public void afterRestore(Context<? extends Resource> context) throws Exception {
            tell(false);
        }
    }
}
