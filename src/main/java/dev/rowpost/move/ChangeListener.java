package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.math.BigInteger;
import java.sql.Array;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Receives the writes that one of the two databases has had. */
interface ChangeListener {
    /** The row with this key was written. */
    void keyChanged(int capture, List<@Nullable String> key) throws SQLException;

    /** The sum of the hashes of a table's rows has changed by this much. */
    void sumChanged(int capture, BigInteger change);

    /** Passes on the rows of a query, a few thousand at a time. Each has a capture, and then a key or a change of the sum. */
    default void readFrom(SqlSession session, String sql, Object... parameters) throws SQLException {
        try (PreparedStatement statement = session.connection().prepareStatement(sql)) {
            for (int i = 0; i < parameters.length; i++) {
                statement.setObject(i + 1, parameters[i]);
            }
            statement.setFetchSize(5000);
            ResultSet row = statement.executeQuery();
            while (row.next()) {
                Array key = row.getArray(2);
                if (key == null) {
                    sumChanged(row.getInt(1), row.getBigDecimal(3).toBigIntegerExact());
                } else {
                    keyChanged(row.getInt(1), Arrays.<@Nullable String>asList((String[]) key.getArray()));
                }
            }
        }
    }
}
