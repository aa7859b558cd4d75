package dev.rowpost.cli;

import dev.rowpost.move.Cutover;
import dev.rowpost.move.LiveComparison;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Waits until the application's writes have stopped: for a line of input, or for a time with no write.
 *
 * @param quiet that time, or null to wait only for the line
 */
record WritesStop(
        InputStream input, boolean interactive, @Nullable Duration quiet) {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration BETWEEN_ROUNDS = Duration.ofMillis(500);

    /** What showed that writes have stopped. */
    enum Sign {
        LINE,
        QUIET
    }

    /** The end of a sentence that says what {@link #await} waits for. */
    String condition() {
        String line = interactive ? "when you press Enter" : "at a line on standard input";
        return quiet == null
                ? line
                : "%s, or once the source has had no write for %s s"
                        .formatted(
                                line,
                                BigDecimal.valueOf(quiet.toMillis(), 3)
                                        .stripTrailingZeros()
                                        .toPlainString());
    }

    /** A key that a person pressed before the question is no answer to it. */
    void dropTypedKeys() {
        boolean mayHaveMore = interactive;
        while (mayHaveMore) {
            mayHaveMore = hasLine();
        }
    }

    /** Meanwhile it compares the rows that are written, for at most half of the time. */
    Sign await(Cutover cutover, LiveComparison live) throws SQLException, InterruptedException {
        String version = "";
        long writtenAt = System.nanoTime();
        long nextRound = writtenAt + BETWEEN_ROUNDS.toNanos();
        boolean hasNewWrites = false;
        while (!hasLine()) {
            long began = System.nanoTime();
            String now = cutover.writeState().version();
            if (!now.equals(version)) {
                version = now;
                writtenAt = System.nanoTime();
                hasNewWrites = true;
            } else if (quiet != null && began - writtenAt >= quiet.toNanos()) {
                return Sign.QUIET;
            }
            if (hasNewWrites && began - nextRound >= 0) {
                hasNewWrites = live.round() > 0;
                long ended = System.nanoTime();
                nextRound = ended + Math.max(BETWEEN_ROUNDS.toNanos(), ended - began);
            } else {
                Thread.sleep(Math.max(
                        POLL.toMillis(),
                        Duration.ofNanos(System.nanoTime() - began).toMillis()));
            }
        }
        return Sign.LINE;
    }

    /** It reads only what is there, because a read would stop a process in the background. The end of input is no line. */
    private boolean hasLine() {
        try {
            for (int left = input.available(); left > 0; left--) {
                if (input.read() == '\n') {
                    return true;
                }
            }
            return false;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
