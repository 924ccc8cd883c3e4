package sun.nio.fs;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.WatchService;

/** The bodies of the methods of this package that must know about the file broker. */
final class BrokeredFiles {
    /** HOST_DENIED of worker/host/host.h. */
    private static final int REFUSED_BY_POLICY = 4000;

    private BrokeredFiles() {}

    /** Gives a refusal the class that the kernel's would have, and the words that name the flag to grant it. */
    static IOException translateToIOException(UnixException error, String file, String other) {
        return switch (error.errno()) {
            case 0 -> new IOException(error.errorString());
            case REFUSED_BY_POLICY -> new AccessDeniedException(file, other, error.errorString());
            case UnixConstants.EACCES -> new AccessDeniedException(file, other, null);
            case UnixConstants.ENOENT -> new NoSuchFileException(file, other, null);
            case UnixConstants.EEXIST -> new FileAlreadyExistsException(file, other, null);
            case UnixConstants.ELOOP -> new FileSystemException(
                    file, other, error.errorString() + " or unable to access attributes of symbolic link");
            default -> new FileSystemException(file, other, error.errorString());
        };
    }

    static WatchService newWatchService(LinuxFileSystem fileSystem) {
        return new ScanningWatchService();
    }
}
