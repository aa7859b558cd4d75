package dev.rowpost.postgres;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ByteStreamWriter;
import org.postgresql.util.PGBinaryObject;
import org.postgresql.util.PGobject;

/**
 * Rows of texts as a relation {@code s(n, c0, c1, ...)} in a statement, where {@code n} is a row's position. Each
 * column travels as one binary array, so nothing is escaped, and no temporary table bloats the catalog.
 */
public final class TextRows {
    /** One row. */
    @FunctionalInterface
    public interface Values {
        /** A column's text as UTF-8 in a buffer with an accessible array, or null for NULL. */
        @Nullable
        ByteBuffer utf8(int column);

        static Values of(List<String> texts) {
            return column -> ByteBuffer.wrap(texts.get(column).getBytes(StandardCharsets.UTF_8));
        }
    }

    /** The alias that statements give the table they join with. */
    public static final String TABLE = "t";

    private static final int STATEMENT_BYTES = 8 << 20;

    private final List<? extends Values> rows;
    private final int[] columns;

    /** Sends only these columns of each row. */
    public TextRows(List<? extends Values> rows, IntStream columns) {
        this.rows = rows;
        this.columns = columns.distinct().toArray();
    }

    /** SQL for the text of a column. */
    public static String text(int column) {
        return "s.c" + column;
    }

    /** SQL that is true if a row of {@link #TABLE} has the key that is in the first columns. */
    public static String hasKey(List<CatalogColumn> key) {
        return IntStream.range(0, key.size())
                .mapToObj(i -> key.get(i).matches(TABLE, text(i)))
                .collect(Collectors.joining(" AND "));
    }

    /** Cuts rows of this many columns into chunks that are small enough to copy. A large row is a chunk of its own. */
    public static <T extends Values> List<List<T>> chunks(List<T> rows, int width) {
        List<List<T>> chunks = new ArrayList<>();
        int start = 0;
        long bytes = 0;
        for (int i = 0; i < rows.size(); i++) {
            long size = 0;
            for (int column = 0; column < width; column++) {
                ByteBuffer value = rows.get(i).utf8(column);
                size += Integer.BYTES + (value == null ? 0 : value.remaining());
            }
            if (i > start && bytes + size > STATEMENT_BYTES) {
                chunks.add(rows.subList(start, i));
                start = i;
                bytes = 0;
            }
            bytes += size;
        }
        if (start < rows.size()) {
            chunks.add(rows.subList(start, rows.size()));
        }
        return chunks;
    }

    /** The relation, for a {@code FROM} clause. {@link #query} takes a statement that names it once and has no other parameter. */
    public String sql() {
        boolean alone = rows.size() == 1;
        String value = alone ? "pg_catalog.convert_from(?::bytea, 'UTF8')" : "pg_catalog.unnest(?::text[])";
        StringBuilder sql = new StringBuilder("(SELECT ");
        sql.append(alone ? "0" : "pg_catalog.generate_series(0, " + (rows.size() - 1) + ")");
        sql.append(" AS n");
        for (int column : columns) {
            // convert_from would pass on the C collation of its encoding's name.
            sql.append(", ").append(value).append(" COLLATE \"default\" AS c").append(column);
        }
        return sql.append(") s").toString();
    }

    public <T> List<T> query(SqlSession session, String sql, SqlSession.Reader<T> reader) throws SQLException {
        return session.query(sql, parameters(), reader);
    }

    /** The values for the question marks of {@link #sql()}. */
    public List<@Nullable Object> parameters() {
        List<@Nullable Object> parameters = new ArrayList<>();
        for (int column : columns) {
            parameters.add(rows.size() == 1 ? streamed(rows.get(0).utf8(column)) : new BinaryArray(rows, column));
        }
        return parameters;
    }

    /** Runs a statement that returns some of the positions, or nothing. */
    public BitSet positions(SqlSession session, String sql) throws SQLException {
        BitSet positions = new BitSet();
        query(session, sql, row -> row.getInt(1)).forEach(positions::set);
        return positions;
    }

    /** A single row may be huge, and the driver copies any parameter but this kind. */
    private static @Nullable ByteStreamWriter streamed(@Nullable ByteBuffer value) {
        return value == null ? null : ByteStreamWriter.of(value.duplicate());
    }

    /** A {@code text[]} as {@code array_recv} reads it. */
    private static final class BinaryArray extends PGobject implements PGBinaryObject {
        private static final long serialVersionUID = 1L;
        private static final int HEADER_BYTES = 5 * Integer.BYTES;
        private static final int TEXT_OID = 25;

        private final transient @Nullable ByteBuffer[] values;
        private int length = HEADER_BYTES;

        BinaryArray(List<? extends Values> rows, int column) {
            setType("_text");
            values = new ByteBuffer[rows.size()];
            for (int i = 0; i < values.length; i++) {
                ByteBuffer text = rows.get(i).utf8(column);
                values[i] = text;
                length += Integer.BYTES + (text == null ? 0 : text.remaining());
            }
        }

        @Override
        public int lengthInBytes() {
            return length;
        }

        @Override
        public void toBytes(byte[] bytes, int offset) {
            ByteBuffer out = ByteBuffer.wrap(bytes, offset, length);
            // One dimension, perhaps with NULLs, of this many texts, numbered from 1.
            out.putInt(1).putInt(1).putInt(TEXT_OID).putInt(values.length).putInt(1);
            for (ByteBuffer text : values) {
                if (text == null) {
                    out.putInt(-1);
                } else {
                    out.putInt(text.remaining()).put(text.duplicate());
                }
            }
        }

        @Override
        public void setByteValue(byte[] value, int offset) throws SQLException {
            throw new SQLException("this array is only ever sent");
        }
    }
}
