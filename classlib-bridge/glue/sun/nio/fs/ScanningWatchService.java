package sun.nio.fs;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.ClosedWatchServiceException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.WatchEvent;
import java.nio.file.WatchKey;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;

/** Watches directories by listing them again and again. inotify takes paths, so a worker cannot use it. */
final class ScanningWatchService extends AbstractWatchService implements Runnable {
    private static final long SHORTEST_PAUSE_NANOS = 100_000_000;
    /** Scans draw on the guest's CPU time, so large directories are looked at less often. */
    private static final int PAUSE_PER_SCAN_TIME = 50;

    /** By the identity of the directory, which has one key however it is named. */
    private final Map<Object, Key> keys = new ConcurrentHashMap<>();
    private final Thread scanner = Thread.ofVirtual().inheritInheritableThreadLocals(false).unstarted(this);

    @Override
    WatchKey register(Path directory, WatchEvent.Kind<?>[] events, WatchEvent.Modifier... modifiers) throws IOException {
        Set<WatchEvent.Kind<?>> kinds = kindsOf(events, modifiers);
        synchronized (closeLock()) {
            if (!isOpen()) {
                throw new ClosedWatchServiceException();
            }
            Object identity = identityOf(directory);
            Key key = keys.get(identity);
            if (key == null) {
                key = new Key(directory, identity);
            }
            key.kinds = kinds;
            keys.put(identity, key);
            if (scanner.getState() == Thread.State.NEW) {
                scanner.start();
            }
            return key;
        }
    }

    private static Set<WatchEvent.Kind<?>> kindsOf(WatchEvent.Kind<?>[] events, WatchEvent.Modifier[] modifiers) {
        Set<WatchEvent.Kind<?>> kinds = new HashSet<>();
        for (WatchEvent.Kind<?> kind : events) {
            if (kind == ENTRY_CREATE || kind == ENTRY_DELETE || kind == ENTRY_MODIFY) {
                kinds.add(kind);
            } else if (kind != OVERFLOW) {
                throw new UnsupportedOperationException(kind.name());
            }
        }
        if (kinds.isEmpty()) {
            throw new IllegalArgumentException("No events to register");
        }
        for (WatchEvent.Modifier modifier : modifiers) {
            if (!ExtendedOptions.SENSITIVITY_HIGH.matches(Objects.requireNonNull(modifier))
                    && !ExtendedOptions.SENSITIVITY_MEDIUM.matches(modifier)
                    && !ExtendedOptions.SENSITIVITY_LOW.matches(modifier)) {
                throw new UnsupportedOperationException("Modifier not supported");
            }
        }
        return kinds;
    }

    private static Object identityOf(Path directory) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(directory, BasicFileAttributes.class);
        if (!attributes.isDirectory()) {
            throw new NotDirectoryException(directory.toString());
        }
        return attributes.fileKey();
    }

    private static Map<Path, BasicFileAttributes> list(Path directory) throws IOException {
        Map<Path, BasicFileAttributes> entries = new HashMap<>();
        try (DirectoryStream<Path> stream = Files.newDirectoryStream(directory)) {
            for (Path entry : stream) {
                try {
                    entries.put(entry.getFileName(),
                            Files.readAttributes(entry, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS));
                } catch (NoSuchFileException | AccessDeniedException e) {
                    // It has gone since it was listed, or is hidden from the guest.
                }
            }
        } catch (DirectoryIteratorException e) {
            throw e.getCause();
        }
        return entries;
    }

    @Override
    public void run() {
        while (isOpen()) {
            long start = System.nanoTime();
            for (Key key : keys.values()) {
                key.scan();
            }
            LockSupport.parkNanos(Math.max(SHORTEST_PAUSE_NANOS, (System.nanoTime() - start) * PAUSE_PER_SCAN_TIME));
        }
    }

    @Override
    void implClose() {
        keys.clear();
        LockSupport.unpark(scanner);
    }

    private final class Key extends AbstractWatchKey {
        private final Object identity;
        private Map<Path, BasicFileAttributes> entries;
        volatile Set<WatchEvent.Kind<?>> kinds;

        Key(Path directory, Object identity) throws IOException {
            super(directory, ScanningWatchService.this);
            this.identity = identity;
            this.entries = list(directory);
        }

        @Override
        public boolean isValid() {
            return keys.get(identity) == this;
        }

        @Override
        public void cancel() {
            keys.remove(identity, this);
        }

        void scan() {
            try {
                if (identityOf(watchable()).equals(identity)) {
                    compareWith(list(watchable()));
                    return;
                }
            } catch (NoSuchFileException | NotDirectoryException | AccessDeniedException e) {
                // The directory is gone, as it is if another has its name.
            } catch (IOException e) {
                return; // Such as no descriptor to spare. The next scan finds the same changes.
            }
            compareWith(Map.of());
            cancel();
            signal();
        }

        private void compareWith(Map<Path, BasicFileAttributes> current) {
            for (Path name : entries.keySet()) {
                report(ENTRY_DELETE, name, !current.containsKey(name));
            }
            for (Map.Entry<Path, BasicFileAttributes> entry : current.entrySet()) {
                BasicFileAttributes before = entries.get(entry.getKey());
                BasicFileAttributes now = entry.getValue();
                boolean isNew = before == null || !before.fileKey().equals(now.fileKey());
                report(ENTRY_CREATE, entry.getKey(), isNew);
                report(ENTRY_MODIFY, entry.getKey(), now.isRegularFile() && (isNew ? now.size() > 0
                        : now.size() != before.size() || !now.lastModifiedTime().equals(before.lastModifiedTime())));
            }
            entries = current;
        }

        private void report(WatchEvent.Kind<Path> kind, Path name, boolean happened) {
            if (happened && kinds.contains(kind) && isValid()) {
                signalEvent(kind, name);
            }
        }
    }
}
