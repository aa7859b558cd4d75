package dev.rowpost.tools.bench;

import dev.rowpost.tools.Database;
import dev.rowpost.tools.Jar;
import java.util.List;

/** A Rowpost jar that is measured: this checkout's, or one given with {@code --jar}. It runs with {@code -Xmx256m}. */
public record Build(Bench bench, String name, Jar jar) {
    /** A new database with this jar's schema and no queue. */
    public Database migrated() throws Exception {
        return bench.copyOf(bench.shared(List.of("migrated", name), Database.class, () -> {
            Database database = bench.source().createDatabase();
            jar.start(jar.config(database, ""), "migrate").succeed();
            return database;
        }));
    }
}
