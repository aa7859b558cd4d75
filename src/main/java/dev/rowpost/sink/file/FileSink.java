package dev.rowpost.sink.file;

import dev.rowpost.api.Batch;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Outcome;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.Table;
import java.io.IOException;
import java.lang.ref.SoftReference;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;

final class FileSink implements Sink {
    private final Destination destination;

    /** Buffers between calls are outside the worker's memory budget, so the collector may take them. */
    private final Queue<SoftReference<LineBuffer>> spare = new ConcurrentLinkedQueue<>();

    FileSink(Destination destination) {
        this.destination = destination;
    }

    @Override
    public Kind kind() {
        return Kind.LOG;
    }

    @Override
    public void check(List<Table> tables) {
        try {
            destination.check();
        } catch (IOException e) {
            throw unavailable(e);
        }
    }

    @Override
    public void deliver(Batch batch) {
        LineBuffer lines =
                Optional.ofNullable(spare.poll()).map(SoftReference::get).orElseGet(() -> new LineBuffer(destination));
        try {
            boolean written;
            do {
                written = append(batch, lines);
            } while (!written && !batch.shouldWrapUp());
        } catch (IOException e) {
            throw unavailable(e);
        } finally {
            spare.add(new SoftReference<>(lines));
        }
    }

    /** Stops at an event that has no JSON form, so that no later event of its key gets past it. */
    private static boolean append(Batch batch, LineBuffer lines) throws IOException {
        List<Event> events = batch.events();
        EventRejectedException rejection = null;
        int whole = 0;
        try (lines) {
            lines.begin(batch::timeLeft);
            try {
                for (; whole < events.size(); whole++) {
                    events.get(whole).writeJson(lines);
                    lines.write('\n');
                }
            } catch (EventRejectedException e) {
                rejection = e;
            }
            if (whole > 0 && !lines.commit()) {
                return false;
            }
        }
        IntStream.range(0, whole).forEach(index -> batch.answer(index, Outcome.DELIVERED));
        if (rejection != null) {
            throw rejection;
        }
        return true;
    }

    private SinkUnavailableException unavailable(IOException e) {
        String reason;
        String advice = "";
        if (e instanceof NoSuchFileException) {
            reason = "its folder doesn't exist";
            advice = "Create it";
        } else if (e instanceof AccessDeniedException) {
            reason = "permission denied";
            advice = "Let the worker's user read and write it and its folder";
        } else {
            String given = e instanceof FileSystemException system ? system.getReason() : e.getMessage();
            reason = Objects.requireNonNullElse(given, e.getClass().getSimpleName());
        }
        return new SinkUnavailableException(
                Failure.of(Failure.Kind.OUTAGE, "can't write to " + destination + ": " + reason)
                        .withAdvice(advice),
                e);
    }

    @Override
    public void close() {
        destination.close();
    }
}
