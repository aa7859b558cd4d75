package dev.rowpost.sink.file;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An open file, which log rotation may rename. Only {@link #sync} may be called without the lock. */
final class OpenFile {
    private static final Logger LOG = LoggerFactory.getLogger(OpenFile.class);

    // A channel copies each write to a native buffer of that size, which its thread then keeps.
    private static final int WRITE_BYTES = 256 << 10;

    private final Path path;
    private final @Nullable Object identity;
    private final FileChannel writer;
    private final FileChannel reader;
    private final AtomicLong appends = new AtomicLong();
    private long synced;
    private volatile @Nullable IOException syncFailure;

    OpenFile(Path path) throws IOException {
        this.path = path;
        if (!Files.exists(path)) {
            FileChannel.open(path, CREATE, APPEND).close();
        }
        // Taken before the file is opened, so that a rotation in between is noticed.
        identity = identity();
        syncFolder();
        reader = FileChannel.open(path, READ);
        try {
            writer = FileChannel.open(path, APPEND);
        } catch (IOException e) {
            reader.close();
            throw e;
        }
    }

    boolean isUsable() {
        return writer.isOpen() && reader.isOpen() && syncFailure == null;
    }

    boolean isStillAtPath() throws IOException {
        try {
            return Objects.equals(identity, identity());
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    @Nullable
    FileLock tryLock() throws IOException {
        try {
            // A byte past any content, since on some systems a lock also keeps readers out.
            return writer.tryLock(Long.MAX_VALUE - 1, 1, false);
        } catch (OverlappingFileLockException e) {
            return null;
        }
    }

    /** Makes the file end with a line break, and returns its size. */
    long repairLastLine() throws IOException {
        long size = reader.size();
        long start = LastLine.start(reader, size);
        if (start < size && LastLine.isTornEvent(reader, start)) {
            LOG.warn(
                    "Removing a torn last line of {} bytes from {}; its event will be written again",
                    size - start,
                    path);
            truncate(start);
        } else if (start < size) {
            append(new byte[] {'\n'}, 1);
        }
        return writer.size();
    }

    void append(byte[] bytes, int length) throws IOException {
        for (int done = 0; done < length; ) {
            done += writer.write(ByteBuffer.wrap(bytes, done, Math.min(WRITE_BYTES, length - done)));
        }
    }

    void truncate(long size) throws IOException {
        writer.truncate(size);
    }

    /** Returns a number for what has been appended so far, for {@link #sync}. */
    long ticket() {
        return appends.incrementAndGet();
    }

    /** One fsync serves every append that came before it. A failed one may have dropped pages, so none follows it. */
    synchronized void sync(long ticket) throws IOException {
        if (synced >= ticket) {
            return;
        }
        if (syncFailure != null) {
            throw new IOException(syncFailure.getMessage(), syncFailure);
        }
        long covered = appends.get();
        try {
            writer.force(false);
        } catch (IOException e) {
            syncFailure = e;
            throw e;
        }
        synced = covered;
    }

    /** Syncs first, for the threads that have appended and have yet to sync. */
    void close() {
        try (reader;
                writer) {
            sync(appends.get());
        } catch (IOException e) {
            LOG.debug("Closing {} failed", path, e);
        }
    }

    private @Nullable Object identity() throws IOException {
        return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    }

    /** A new file's name is durable only once its folder is. Windows has no such call, and needs none. */
    private void syncFolder() throws IOException {
        if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            try (FileChannel folder = FileChannel.open(path.toRealPath().resolveSibling("."), READ)) {
                folder.force(true);
            }
        }
    }
}
