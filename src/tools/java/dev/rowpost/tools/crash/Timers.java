package dev.rowpost.tools.crash;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** Sets and cancels timers of the queue {@code timers}, and watches its file. The table {@code timers} is their ledger. */
final class Timers {
    static final String SCHEMA = """
            CREATE TABLE timers (id bigserial PRIMARY KEY, due timestamptz NOT NULL, cancelled boolean NOT NULL DEFAULT false);
            SELECT rowpost.create_queue('timers', keep_processed => '10 seconds')""";

    private static final String SET = """
            WITH added AS (
                INSERT INTO timers (due) SELECT now() + random() * interval '4 s' FROM generate_series(1, 50) RETURNING id, due)
            SELECT rowpost.emit('timers', 'reminder', id::text, '{}', deliver_at => due) FROM added""";

    /** Takes those that are nearest to their time, before or after it, so that cancelling races with delivery. */
    private static final String CANCEL = """
            UPDATE timers SET cancelled = rowpost.cancel('timers', 'reminder', id::text) > 0
            WHERE id = ANY (ARRAY(
                SELECT id FROM (SELECT * FROM timers ORDER BY id DESC LIMIT 500) recent WHERE NOT cancelled
                ORDER BY abs(extract(epoch FROM due - now())) LIMIT 10))""";

    record Timer(long id, long dueMillis, boolean cancelled) {}

    private final Path file;
    private final Map<Long, Long> firstSeenMillis = new HashMap<>();
    private long bytesRead;

    Timers(Path file) {
        this.file = file;
    }

    static void write(Session source, Transactor transactor) {
        transactor.run(source, () -> source.run(SET));
        transactor.run(source, () -> source.run(CANCEL));
    }

    /** Reads the file's new lines. The last one may be incomplete, and is then left for later. */
    synchronized void look() {
        if (!Files.exists(file)) {
            return;
        }
        try (InputStream in = Files.newInputStream(file)) {
            in.skipNBytes(bytesRead);
            String added = new String(in.readAllBytes(), UTF_8);
            long now = System.currentTimeMillis();
            String lines = added.substring(0, added.lastIndexOf('\n') + 1);
            bytesRead += lines.getBytes(UTF_8).length;
            lines.lines()
                    .map(line ->
                            JsonMapper.shared().readTree(line).required("key").asLong())
                    .forEach(id -> firstSeenMillis.putIfAbsent(id, now));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** When each delivered timer was first seen. */
    synchronized Map<Long, Long> arrivals() {
        look();
        return Map.copyOf(firstSeenMillis);
    }

    static List<Timer> committed(Session source) {
        return source.lines("SELECT id, floor(extract(epoch FROM due) * 1000), cancelled FROM timers").stream()
                .map(line -> line.split("\\|", -1))
                .map(row -> new Timer(Long.parseLong(row[0]), Long.parseLong(row[1]), row[2].equals("t")))
                .toList();
    }

    /** Each timer is either cancelled or delivered, and not before its time. */
    static Verdict check(List<Timer> timers, Map<Long, Long> arrivals) {
        Verdict verdict = new Verdict();
        Map<Long, Long> unexplained = new HashMap<>(arrivals);
        for (Timer timer : timers) {
            Long arrival = unexplained.remove(timer.id());
            if (arrival == null) {
                if (!timer.cancelled()) {
                    verdict.add(Breach.MISSING, timer);
                }
            } else if (timer.cancelled()) {
                verdict.add(Breach.CANCELLED_TIMER, timer);
            } else if (arrival < timer.dueMillis()) {
                verdict.add(Breach.EARLY_TIMER, timer + " at " + arrival);
            }
        }
        unexplained.keySet().forEach(id -> verdict.add(Breach.PHANTOM, "timer " + id));
        return verdict;
    }
}
