package dev.rowpost.tools;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A temporary folder, and the servers and processes that live in it. All end together, also on Ctrl-C. */
public final class Scratch implements AutoCloseable {
    private final Path folder;
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
    private final AtomicInteger names = new AtomicInteger();
    private volatile boolean keep;
    private boolean closed;

    public Scratch() {
        try {
            folder = Files.createTempDirectory("rowpost-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** A path that nothing has used, whose name ends so. */
    public Path path(String name) {
        return folder.resolve(names.incrementAndGet() + "-" + name);
    }

    /** Resources are closed newest first. One that was closed before must take a second close. */
    public <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource);
        return resource;
    }

    /** Starts a process, unless the clean-up has begun, which it would outlive. */
    public synchronized Child launch(List<String> command, Path log) {
        if (closed) {
            throw new IllegalStateException("The run is over");
        }
        return closeLater(new Child(command, log));
    }

    /** Leaves the files behind as evidence, and returns their folder. */
    public Path keepFiles() {
        keep = true;
        return folder;
    }

    @Override
    public synchronized void close() {
        closed = true;
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (Exception e) {
                System.err.println("Couldn't clean up: " + e);
            }
        }
        if (!keep && Files.exists(folder)) {
            try (Stream<Path> paths = Files.walk(folder)) {
                for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(path);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
