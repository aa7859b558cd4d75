package dev.rowpost.testing;

import dev.rowpost.tools.peers.Installed;
import java.nio.file.Path;

/** Finds the outside programs that some tests need. */
public final class Programs {
    private Programs() {}

    /** Looks on the PATH, and where Debian puts servers. Skips the calling test if the program is missing or too old. */
    public static String require(String name) {
        return Installed.require(name);
    }

    /** The folder of the programs that dump and restore this database, which must be of its server's major version. */
    public static Path dumpTools(TestDatabase database) {
        return Installed.requirePostgres(database.version(), database.version(), "pg_dump", "pg_restore", "psql");
    }

    /** The folder of a PostgreSQL server that Rowpost supports, with its client programs. */
    public static Path server() {
        return Installed.requirePostgres(14, 18, "initdb", "postgres", "pg_basebackup", "pg_dump", "psql");
    }

    public static boolean runAsRoot() {
        return System.getProperty("user.name").equals("root");
    }
}
