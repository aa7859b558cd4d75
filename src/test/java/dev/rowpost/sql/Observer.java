package dev.rowpost.sql;

import dev.rowpost.tools.Session;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.postgresql.util.PSQLException;
import org.postgresql.util.ServerErrorMessage;

/** Reports all that a session can see of a statement: its rows, row count, notices and error. */
final class Observer {
    private Observer() {}

    static String run(Session session, String sql) throws SQLException {
        List<String> seen = new ArrayList<>();
        try (Statement statement = session.connection().createStatement()) {
            try {
                seen.add(
                        statement.execute(sql) ? rows(statement.getResultSet()) : statement.getUpdateCount() + " rows");
            } catch (PSQLException e) {
                ServerErrorMessage error = e.getServerErrorMessage();
                seen.add("error " + e.getSQLState() + " " + (error == null ? e : error.getMessage()));
            }
            for (SQLWarning notice = statement.getWarnings(); notice != null; notice = notice.getNextWarning()) {
                seen.add("notice " + notice.getMessage());
            }
        }
        return String.join("; ", seen);
    }

    private static String rows(ResultSet result) throws SQLException {
        List<String> values = new ArrayList<>();
        while (result.next()) {
            for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                values.add(result.getString(column));
            }
        }
        return values.toString();
    }
}
