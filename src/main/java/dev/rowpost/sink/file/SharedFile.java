package dev.rowpost.sink.file;

import java.io.IOException;
import java.nio.channels.FileLock;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The file that is at a path now. A writer takes a lock among this JVM's threads, and then one among processes. */
final class SharedFile implements Destination {
    // The system's lock belongs to the process, and closing any handle of the file frees it. So all sinks of one
    // file share a lock, and open and close the file only under it.
    private static final Map<Path, ReentrantLock> LOCKS = new ConcurrentHashMap<>();
    private static final String BUSY = "another writer has had it locked for too long; look for a frozen worker";

    private final Path path;
    private volatile @Nullable ReentrantLock threads;
    private @Nullable OpenFile file;

    SharedFile(Path path) {
        this.path = path;
    }

    @Override
    public void check() throws IOException {
        boolean exists = Files.exists(path);
        if (exists && !Files.isRegularFile(path)) {
            throw new IOException("it is not a regular file; name one, or \"-\" for standard output");
        }
        if (!Files.isWritable(exists ? path : folder())) {
            throw new AccessDeniedException(path.toString());
        }
    }

    @Override
    public Appender lock(Duration timeout) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        ReentrantLock lock = threads();
        if (!lock.tryLock(timeout.toNanos(), TimeUnit.NANOSECONDS)) {
            throw new IOException(BUSY);
        }
        FileAppender appender = null;
        try {
            OpenFile current = current();
            FileLock processes = current.tryLock();
            while (processes == null) {
                if (System.nanoTime() - deadline > 0) {
                    throw new IOException(BUSY);
                }
                Thread.sleep(1);
                current = current();
                processes = current.tryLock();
            }
            try {
                appender = new FileAppender(current, current.repairLastLine(), processes, lock);
                return appender;
            } finally {
                if (appender == null) {
                    current.close();
                }
            }
        } finally {
            if (appender == null) {
                lock.unlock();
            }
        }
    }

    private synchronized ReentrantLock threads() throws IOException {
        if (threads == null) {
            Path real = Files.exists(path) ? path.toRealPath() : folder().resolve(path.getFileName());
            threads = LOCKS.computeIfAbsent(real, any -> new ReentrantLock());
        }
        return threads;
    }

    private Path folder() throws IOException {
        return Objects.requireNonNullElse(path.getParent(), path).toRealPath();
    }

    private OpenFile current() throws IOException {
        if (file != null && !(file.isUsable() && file.isStillAtPath())) {
            file.close();
        }
        if (file == null || !file.isUsable()) {
            check();
            file = new OpenFile(path);
        }
        return file;
    }

    @Override
    public void close() {
        ReentrantLock lock = threads;
        if (lock != null) {
            lock.lock();
            try {
                if (file != null) {
                    file.close();
                }
            } finally {
                lock.unlock();
            }
        }
    }

    @Override
    public String toString() {
        return path.toString();
    }

    private static final class FileAppender implements Appender {
        private final OpenFile file;
        private final long start;
        private final FileLock processes;
        private final ReentrantLock threads;
        private boolean ended;

        FileAppender(OpenFile file, long start, FileLock processes, ReentrantLock threads) {
            this.file = file;
            this.start = start;
            this.processes = processes;
            this.threads = threads;
        }

        @Override
        public void write(byte[] bytes, int length) throws IOException {
            file.append(bytes, length);
        }

        @Override
        public boolean commit() throws IOException {
            boolean named = file.isStillAtPath();
            long ticket = file.ticket();
            end(false);
            file.sync(ticket);
            return named;
        }

        @Override
        public void close() throws IOException {
            if (!ended) {
                end(true);
            }
        }

        private void end(boolean undo) throws IOException {
            ended = true;
            try (processes) {
                if (undo) {
                    file.truncate(start);
                }
            } finally {
                threads.unlock();
            }
        }
    }
}
