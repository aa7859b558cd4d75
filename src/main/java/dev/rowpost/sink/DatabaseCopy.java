package dev.rowpost.sink;

import dev.rowpost.api.Table;
import dev.rowpost.api.TableName;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** A copy in another PostgreSQL database, whose schema can be compared with the source's. */
public interface DatabaseCopy {
    /** The comment of a table whose column types Rowpost may change. Types that a person chose are left alone. */
    String CREATED_BY_ROWPOST = "A copy made by Rowpost.";

    /**
     * Something in the target that keeps a copy from being exact. It holds no row data.
     *
     * @param table the source's table
     * @param isDifference whether the copy is wrong even if every compared value is equal
     * @param fix a statement to run in the target
     */
    record Flaw(TableName table, boolean isDifference, String problem, String fix) {}

    PostgresUrl url();

    /** The copy of each of these tables that has one. */
    Map<TableName, TableName> copies(List<Table> tables) throws SQLException;

    /** Looks for triggers, types and columns that make the copies of these tables differ. */
    List<Flaw> review(SqlSession source, String queue, List<Table> tables) throws SQLException;
}
