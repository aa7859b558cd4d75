package dev.rowpost.sink.postgres;

import dev.rowpost.postgres.Quote;
import dev.rowpost.postgres.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Inserts rows through {@code COPY} in its text format, straight from the events' bytes. */
final class CopyInWriter {
    private static final int BLOCK_BYTES = 32 << 10;

    /** The letter that follows a backslash in place of a byte, or zero. */
    private static final byte[] ESCAPES = new byte[256];

    static {
        ESCAPES['\\'] = '\\';
        ESCAPES['\t'] = 't';
        ESCAPES['\n'] = 'n';
        ESCAPES['\r'] = 'r';
    }

    private final CopyIn copy;

    // Escaping at most doubles a block, and a delimiter or a NULL may follow.
    private final byte[] buffer = new byte[3 * BLOCK_BYTES + 4];
    private int length;

    private CopyInWriter(CopyIn copy) {
        this.copy = copy;
    }

    /** Takes changes of one mapping. */
    static void insert(SqlSession session, List<Change> changes) throws SQLException {
        ColumnMapping mapping = changes.get(0).mapping();
        int[] columns = IntStream.range(0, mapping.columns().size())
                .filter(i -> !mapping.columns().get(i).isGenerated())
                .toArray();
        List<String> names = IntStream.of(columns)
                .mapToObj(i -> mapping.columns().get(i).name())
                .toList();
        CopyIn copy = session.connection()
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + mapping.binding().target().sql() + " (" + Quote.names("", names) + ") FROM STDIN");
        try {
            new CopyInWriter(copy).send(changes, columns);
            copy.endCopy();
        } finally {
            if (copy.isActive()) {
                // The driver would keep the connection in this COPY for ever.
                session.abort();
            }
        }
    }

    private void send(List<Change> changes, int[] columns) throws SQLException {
        for (Change change : changes) {
            for (int i = 0; i < columns.length; i++) {
                ByteBuffer text = change.utf8(columns[i]);
                if (text == null) {
                    buffer[length++] = '\\';
                    buffer[length++] = 'N';
                } else {
                    escape(text.array(), text.arrayOffset() + text.position(), text.remaining());
                }
                buffer[length++] = (byte) (i == columns.length - 1 ? '\n' : '\t');
                sendIfFull();
            }
        }
        copy.writeToCopy(buffer, 0, length);
    }

    private void escape(byte[] bytes, int offset, int count) throws SQLException {
        for (int from = offset; from < offset + count; from += BLOCK_BYTES) {
            int end = Math.min(offset + count, from + BLOCK_BYTES);
            int out = length;
            for (int i = from; i < end; i++) {
                byte escape = ESCAPES[bytes[i] & 0xff];
                if (escape == 0) {
                    buffer[out++] = bytes[i];
                } else {
                    buffer[out++] = '\\';
                    buffer[out++] = escape;
                }
            }
            length = out;
            sendIfFull();
        }
    }

    /** The server inserts one block while the next is made. */
    private void sendIfFull() throws SQLException {
        if (length >= BLOCK_BYTES) {
            copy.writeToCopy(buffer, 0, length);
            length = 0;
        }
    }
}
