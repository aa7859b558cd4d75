package dev.rowpost.tools.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/**
 * The least that a worker must do for a backlog of {@link Rows}: lock and read events, write their JSON to a file, sync it,
 * and move them to history. It knows the table and the segment, escapes nothing, and handles no failure or second worker.
 */
final class BareWorker {
    static final String NAME = "Bare worker";

    private static final int THREADS = 2;
    private static final int LANES_PER_THREAD = 8;
    private static final int HEADER_BYTES = 19;
    private static final long MICROS_TO_YEAR_2000 = 946_684_800_000_000L;
    private static final String READ = """
            COPY (SELECT e.* FROM generate_series(%d, %d) wanted, LATERAL (
                SELECT ctid, id, txid, captured_at, image FROM ONLY rowpost._pending_1_1
                WHERE lane = wanted ORDER BY id LIMIT 500 FOR UPDATE SKIP LOCKED) e) TO STDOUT (FORMAT binary)""";
    private static final String MARK = """
            WITH ctids AS (SELECT ?::tid[]), copied AS (
                INSERT INTO rowpost._history_1
                    (id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, outcome, slot, processed_at)
                SELECT id, key_hash, txid, captured_at, capture_id, size, lane, op, key, image, 'p', 1, now()
                FROM ONLY rowpost._pending_1_1 WHERE ctid = ANY ((TABLE ctids)::tid[]))
            DELETE FROM ONLY rowpost._pending_1_1 WHERE ctid = ANY ((TABLE ctids)::tid[])""";

    /** An image has its names by length: id, sku, price, stock, updated_at and description. */
    private static final byte[][] BEFORE_VALUE = utf8(
            "},\"before\":null,\"after\":{\"id\":",
            ",\"sku\":\"",
            "\",\"price\":",
            ",\"stock\":",
            ",\"updated_at\":\"",
            "\",\"description\":\"");

    private final ByteBuffer lines = ByteBuffer.allocateDirect(16 << 20);
    private final StringBuilder text = new StringBuilder();
    private StringJoiner ctids = new StringJoiner(",");
    private long second;
    private String secondText = "";

    private BareWorker() {}

    /** Runs it to its end in a JVM of its own, with a worker's heap. */
    static void drain(Bench bench, Database database, Path file) {
        List<String> command = List.of(
                Child.JAVA,
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                BareWorker.class.getName(),
                database.jdbcUrl(),
                file.toString());
        bench.scratch().launch(command, bench.scratch().path("bare.log")).succeed();
    }

    public static void main(String[] arguments) throws IOException {
        try (FileChannel file = FileChannel.open(Path.of(arguments[1]), APPEND)) {
            IntStream.range(0, THREADS).parallel().forEach(thread -> {
                try (Connection source = DriverManager.getConnection(arguments[0])) {
                    new BareWorker().deliver(source, thread * LANES_PER_THREAD, file);
                } catch (SQLException | IOException e) {
                    throw new IllegalStateException(e);
                }
            });
        }
    }

    private void deliver(Connection source, int firstLane, FileChannel file) throws SQLException, IOException {
        try (Statement settings = source.createStatement();
                PreparedStatement mark = source.prepareStatement(MARK)) {
            settings.execute("SET synchronous_commit = off; SET enable_seqscan = off; SET jit = off");
            source.setAutoCommit(false);
            String read = READ.formatted(firstLane, firstLane + LANES_PER_THREAD - 1);
            while (read(source.unwrap(PGConnection.class).getCopyAPI().copyOut(read))) {
                file.write(lines.flip());
                file.force(false);
                mark.setString(1, "{" + ctids + "}");
                mark.execute();
                source.commit();
            }
        }
    }

    /** Returns whether there was an event. */
    private boolean read(CopyOut copy) throws SQLException {
        lines.clear();
        ctids = new StringJoiner(",");
        int start = HEADER_BYTES;
        for (byte[] row = copy.readFromCopy(); row != null; row = copy.readFromCopy(), start = 0) {
            ByteBuffer fields = ByteBuffer.wrap(row).position(start);
            if (fields.getShort() > 0) {
                writeLine(row, fields.position());
            }
        }
        return lines.position() > 0;
    }

    /** Each field has four bytes of length before it. */
    private void writeLine(byte[] row, int at) {
        ByteBuffer fields = ByteBuffer.wrap(row);
        ctids.add("\"(" + fields.getInt(at + 4) + "," + fields.getShort(at + 8) + ")\"");
        long id = fields.getLong(at + 14);
        long micros = fields.getLong(at + 38) + MICROS_TO_YEAR_2000;
        text.append("{\"id\":\"")
                .append(id)
                .append('-')
                .append(micros)
                .append("\",\"seq\":")
                .append(id);
        text.append(",\"op\":\"c\",\"key\":{\"id\":");
        putText();
        int cell = at + 54;
        for (int column = 0; column < BEFORE_VALUE.length; column++) {
            cell += 4 + fields.getInt(cell);
            int length = fields.getInt(cell);
            if (column == 0) {
                lines.put(row, cell + 4, length);
            }
            lines.put(BEFORE_VALUE[column]).put(row, cell + 4, length);
            cell += 4 + length;
        }
        text.append("\"},\"source\":{\"connector\":\"rowpost\",\"name\":\"q\",\"db\":\"bench\",\"schema\":\"public\",");
        text.append("\"table\":\"items\",\"txId\":").append(fields.getLong(at + 26));
        text.append(",\"ts_ms\":").append(micros / 1000).append("},\"ts_ms\":").append(micros / 1000);
        text.append(",\"captured_at\":\"").append(secondOf(micros)).append('.');
        text.append(Long.toString(1_000_000 + micros % 1_000_000), 1, 7).append("Z\"}\n");
        putText();
    }

    private String secondOf(long micros) {
        if (micros / 1_000_000 != second) {
            second = micros / 1_000_000;
            secondText = Instant.ofEpochSecond(second).toString().replace("Z", "");
        }
        return secondText;
    }

    private void putText() {
        lines.put(text.toString().getBytes(UTF_8));
        text.setLength(0);
    }

    private static byte[][] utf8(String... texts) {
        return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
    }
}
