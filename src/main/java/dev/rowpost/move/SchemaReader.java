package dev.rowpost.move;

import dev.rowpost.postgres.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Reads one database's {@link Schema}, and reads it again only after DDL. Call its methods inside a transaction. */
final class SchemaReader {
    private final SqlSession session;
    private final int version;
    private final CatalogCache<Schema> plain = new CatalogCache<>();
    private final CatalogCache<Schema> renamed = new CatalogCache<>();

    /** @param version as for {@link Schema#read} */
    SchemaReader(SqlSession session, int version) {
        this.session = session;
        this.version = version;
    }

    Schema read() throws SQLException {
        return read(Map.of());
    }

    /** With the names that relations have in the target. */
    Schema read(Map<String, String> copyNames) throws SQLException {
        return (copyNames.isEmpty() ? plain : renamed)
                .get(List.of(CatalogCache.stamp(session), copyNames), () -> Schema.read(session, version, copyNames));
    }
}
