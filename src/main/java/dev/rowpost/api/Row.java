package dev.rowpost.api;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row, or its key: an unmodifiable map from column name to the value's exact PostgreSQL text, or to null for SQL
 * NULL. The text is that of a session with {@code TimeZone = UTC}, {@code DateStyle = ISO},
 * {@code IntervalStyle = postgres}, {@code bytea_output = hex} and {@code lc_monetary = C}.
 */
public interface Row extends Map<String, @Nullable String> {
    /** The columns that this row has, in order. Rows of one layout return the same instance. */
    List<Column> columns();

    /** The text of the column at this position of {@link #columns()}. */
    @Nullable
    String text(int column);

    /** The same text as UTF-8, without a copy. The buffer has an accessible array, which must not be changed. */
    @Nullable
    ByteBuffer utf8(int column);

    /** The row as a JSON object on one line, with typed values. */
    String json();

    /** Writes {@link #json()} as UTF-8. */
    void writeJson(OutputStream out) throws IOException;
}
