package dev.rowpost.sink.clickhouse;

import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpReply;
import java.math.BigInteger;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of one {@code INSERT}. A row's version is the generation, and below that its event's {@code seq}. */
final class Insert {
    private final Server server;
    private final Target target;
    private final long generation;
    private final List<String> columns = new ArrayList<>();
    private final BinaryOutput out = new BinaryOutput();
    private long lowestSeq = Long.MAX_VALUE;
    private int rows;

    Insert(Server server, Target target, long generation) {
        this.server = server;
        this.target = target;
        this.generation = generation;
        target.fields().forEach(field -> columns.add(field.name()));
        columns.addAll(List.of(Copy.VERSION, Copy.DELETED));
        out.writeLength(columns.size());
        columns.forEach(out::writeString);
        target.fields().forEach(field -> out.writeString(field.type().name()));
        out.writeString("UInt128");
        out.writeString("UInt8");
    }

    void reserve(int bytes) {
        out.reserve(bytes);
    }

    int bytes() {
        return out.size();
    }

    /** Adds nothing, and throws {@link EventRejectedException}, if a value doesn't fit. */
    void add(Target.Values values, long seq) {
        int start = out.size();
        for (Target.Field field : target.fields()) {
            try {
                field.write(out, values);
            } catch (UnfitValueException e) {
                out.truncate(start);
                throw Failures.rejected(
                        "a value that the column " + field.name() + " can't hold in ClickHouse",
                        "Correct the source row, or use a table of your own in which that column is a Nullable(String)",
                        "the value of column " + field.name() + " doesn't fit "
                                + field.type().name() + ": " + e.getMessage());
            }
        }
        endRow(seq, false);
    }

    /** Adds the mark of a deleted row, with those of its old values that fit. A key that doesn't fit was never stored, and needs none. */
    void addDeleted(Target.Values key, Target.@Nullable Values old, long seq) {
        int start = out.size();
        for (Target.Field field : target.fields()) {
            if (field.isKey() && !field.tryWrite(out, key)) {
                out.truncate(start);
                return;
            } else if (!field.isKey() && (old == null || !field.tryWrite(out, old))) {
                field.type().writeBlank(out);
            }
        }
        endRow(seq, true);
    }

    private void endRow(long seq, boolean deleted) {
        out.writeNumber(seq, Long.BYTES);
        out.writeNumber(generation, Long.BYTES);
        out.writeByte(deleted ? 1 : 0);
        lowestSeq = Math.min(lowestSeq, seq);
        rows++;
    }

    /** Returns once the rows are stored. */
    void send(Supplier<Duration> left) {
        start(left).run();
    }

    /** Starts the request. The result waits until the rows are stored. */
    Runnable start(Supplier<Duration> left) {
        if (rows == 0) {
            return () -> {};
        }
        CompletableFuture<HttpReply> request =
                server.startInsert(target.stored().name(), columns, out, left);
        return () -> {
            server.finishInsert(request);
            if (target.rowsCanMove()) {
                server.execute(deleteMovedRows(), left);
            }
        };
    }

    /** Marks each older version of these rows as deleted, at its own place in the order. Of two equal versions the later insert wins. */
    private String deleteMovedRows() {
        String table = Sql.name(target.stored().name());
        String key = Sql.names(target.copy().table().key());
        List<String> kept = target.stored().columns().keySet().stream()
                .filter(name -> !name.equals(Copy.DELETED))
                .toList();
        BigInteger lowest = BigInteger.valueOf(generation).shiftLeft(Long.SIZE).add(BigInteger.valueOf(lowestSeq));
        String recent = "FROM " + table + " WHERE " + Copy.VERSION + " >= toUInt128('" + lowest + "')";
        return "INSERT INTO " + table + " (" + Sql.names(kept) + ", " + Copy.DELETED + ") SELECT " + Sql.names(kept)
                + ", 1 FROM " + table
                + " FINAL WHERE " + Copy.DELETED + " = 0 AND (" + key + ") GLOBAL IN (SELECT " + key + " " + recent
                + ") AND ("
                + key + ", " + Copy.VERSION + ") GLOBAL NOT IN (SELECT " + key + ", max(" + Copy.VERSION + ") " + recent
                + " GROUP BY " + key + ")";
    }
}
