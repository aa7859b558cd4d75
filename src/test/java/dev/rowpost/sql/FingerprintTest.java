package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FingerprintTest {
    @AutoClose
    private final TestDatabase db =
            TestDatabase.migrated().run("CREATE TYPE pair AS (a int, b int); SELECT rowpost.create_queue('q')");

    /** A worker compares the numbers of two connections, and would never deliver if they differed. */
    @ParameterizedTest
    @ValueSource(strings = {"text", "pair"})
    void itChangesWithTheTableAndNotWithThePlan(String type) {
        db.run("CREATE TABLE t (a int, id int PRIMARY KEY, v " + type + "); SELECT rowpost.capture('q', 't')");
        String before = fingerprint("enable_seqscan");

        db.run("ALTER TABLE t RENAME a TO z");

        assertThat(fingerprint("enable_indexscan"))
                .isEqualTo(fingerprint("enable_seqscan"))
                .isNotEqualTo(before);
    }

    private String fingerprint(String turnedOff) {
        return db.session()
                .run("SET enable_bitmapscan = off; SET " + turnedOff + " = off")
                .text("SELECT fingerprint FROM rowpost._installation, rowpost._fingerprints(1, NULL, version)");
    }
}
