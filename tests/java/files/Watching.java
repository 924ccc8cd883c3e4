package files;

import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_DELETE;
import static java.nio.file.StandardWatchEventKinds.ENTRY_MODIFY;
import static java.nio.file.StandardWatchEventKinds.OVERFLOW;
import static support.Check.fails;
import static support.Check.print;

import java.nio.file.ClosedWatchServiceException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.WatchKey;
import java.nio.file.WatchService;
import java.util.List;

/** A WatchService reports the changes that were asked for, and a key ends with its directory. */
public class Watching {
    static void next(WatchService service) throws InterruptedException {
        WatchKey key = service.take();
        List<String> events = key.pollEvents().stream().map(event -> event.kind() + " " + event.context()).toList();
        print(events, key.reset());
    }

    public static void main(String[] args) throws Exception {
        Path directory = Files.createTempDirectory("watched");
        Path old = Files.createFile(directory.resolve("old"));
        WatchService service = directory.getFileSystem().newWatchService();
        fails(NotDirectoryException.class, () -> old.register(service, ENTRY_CREATE));
        fails(NoSuchFileException.class, () -> directory.resolve("absent").register(service, ENTRY_CREATE));
        fails(IllegalArgumentException.class, () -> directory.register(service, OVERFLOW));

        WatchKey key = directory.register(service, ENTRY_CREATE, ENTRY_DELETE, ENTRY_MODIFY);
        Path made = Files.createFile(directory.resolve("new"));
        next(service);
        Files.writeString(old, "more", StandardOpenOption.APPEND);
        next(service);
        Files.delete(made);
        next(service);

        print(directory.resolve(".").register(service, ENTRY_CREATE) == key);
        Files.delete(old);
        Files.delete(directory);
        print(service.take() == key, key.pollEvents(), key.isValid());

        WatchKey other = Files.createTempDirectory("other").register(service, ENTRY_CREATE);
        service.close();
        print(other.isValid());
        fails(ClosedWatchServiceException.class, service::poll);
    }
}
