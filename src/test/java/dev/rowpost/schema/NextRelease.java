package dev.rowpost.schema;

import dev.rowpost.testing.TestDatabase;
import java.time.Duration;
import java.util.List;

/** Today's scripts and one additive migration that exists only in the tests. */
final class NextRelease {
    static final int VERSION = 999;
    static final Release RELEASE =
            new Release(VERSION, List.of(Release.CURRENT.locations().get(0), "classpath:dev/rowpost/schema/next"));

    private NextRelease() {}

    static Migrator migrator(TestDatabase db, Duration patience) {
        return new Migrator(db.dataSource(), RELEASE, patience);
    }
}
