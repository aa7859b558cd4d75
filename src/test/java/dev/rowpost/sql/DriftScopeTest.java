package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each change that fires no trigger is recorded with the narrowest scope that covers it. */
class DriftScopeTest {
    private static final String WIDEST = """
            WITH taken AS (DELETE FROM rowpost._suspicion RETURNING scope)
            SELECT coalesce((SELECT scope FROM taken ORDER BY array_position('{extra_rows,rows,schema}', scope) LIMIT 1), 'none')""";

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("""
            CREATE TYPE mood AS ENUM ('ok'); CREATE TYPE pair AS (a int, b int);
            CREATE TABLE t (id int PRIMARY KEY, v varchar(5) NOT NULL, n int CHECK (n > 0), m mood, p pair[]) PARTITION BY RANGE (id);
            CREATE TABLE t0 PARTITION OF t FOR VALUES FROM (0) TO (10);
            INSERT INTO t VALUES (1, 'a', 1);
            SELECT rowpost.create_queue('q')""");

    /** Each line has a scope and the statements that should get it. */
    private void assertScopes(String lines) {
        for (String line : lines.lines().toList()) {
            String[] parts = line.split(" +", 2);
            db.run(parts[1]).run("SELECT rowpost._refresh('q')");
            assertThat(db.text(WIDEST)).as(parts[1]).isEqualTo(parts[0]);
        }
    }

    @Test
    void ofATable() {
        assertScopes("""
                schema     SELECT rowpost.capture('q', 't')
                none       VACUUM FULL t0
                none       CREATE UNIQUE INDEX two ON t (id, n)
                schema     DROP INDEX two
                schema     ALTER TABLE t ADD c int
                schema     ALTER TABLE t RENAME c TO d
                schema     ALTER TABLE t RENAME d TO c
                schema     ALTER TABLE t DROP c
                rows       ALTER TABLE t ADD c int
                schema     ALTER TABLE t ALTER v TYPE varchar(9)
                schema     ALTER TABLE t ALTER v TYPE text
                schema     ALTER TABLE t ALTER v DROP NOT NULL
                schema     ALTER TABLE t DROP CONSTRAINT t_n_check
                schema     ALTER TYPE pair ADD ATTRIBUTE c int
                rows       ALTER TYPE pair DROP ATTRIBUTE c, ADD ATTRIBUTE c int
                schema     ALTER TYPE mood ADD VALUE 'sad'
                rows       ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'
                rows       ALTER TABLE t ADD e int DEFAULT 1
                rows       ALTER TABLE t RENAME e TO f; ALTER TABLE t ALTER f TYPE bigint
                rows       ALTER TABLE t DROP c; ALTER TABLE t RENAME f TO c
                schema     CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (10) TO (20)
                rows       CREATE TABLE t2 (LIKE t); INSERT INTO t2 VALUES (21); ALTER TABLE t ATTACH PARTITION t2 DEFAULT
                extra_rows TRUNCATE t2
                extra_rows ALTER TABLE t DETACH PARTITION t2
                rows       SELECT rowpost.capture('q', 't', columns => '{v,n}', replace => true)
                none       ALTER TABLE t ADD next int; ALTER TABLE t DROP c
                extra_rows SELECT rowpost.capture('q', 't', filter => 'n > 0', replace => true)
                extra_rows ALTER TABLE t DISABLE TRIGGER USER
                schema     CREATE TABLE k (id int PRIMARY KEY); SELECT rowpost.capture('q', 'k')
                schema     ALTER TABLE k RENAME id TO no
                extra_rows ALTER TABLE k ALTER no TYPE bigint
                """);
    }

    @Test
    void beneathAView() {
        assertScopes("""
                schema     CREATE VIEW d AS SELECT id, m::text FROM t; SELECT rowpost.capture_view('q', 'd', '{id}')
                none       ALTER TABLE t ADD c int DEFAULT 1
                none       CREATE TABLE t1 PARTITION OF t FOR VALUES FROM (10) TO (20)
                extra_rows ALTER TYPE mood RENAME VALUE 'ok' TO 'fine'
                extra_rows CREATE TABLE t2 (LIKE t INCLUDING ALL); INSERT INTO t2 VALUES (21, 'b'); ALTER TABLE t ATTACH PARTITION t2 DEFAULT
                """);
    }
}
