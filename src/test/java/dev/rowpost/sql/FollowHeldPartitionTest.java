package dev.rowpost.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.testing.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows of an excepted or uncaptured table aren't sent because it is a partition. */
class FollowHeldPartitionTest {
    private static final String EXCEPT = "SELECT rowpost.capture_schema('q', 'public', '{ap_secret}')";
    private static final String ATTACH = "ALTER TABLE ap ATTACH PARTITION ap_secret FOR VALUES IN (2)";

    @AutoClose
    private final FollowScene scene = new FollowScene();

    private final TestDatabase db = scene.db.run("""
            CREATE TABLE ap (id int PRIMARY KEY, v text) PARTITION BY LIST (id); CREATE TABLE ap_1 PARTITION OF ap FOR VALUES IN (1);
            CREATE TABLE ap_secret (LIKE ap INCLUDING ALL); INSERT INTO ap VALUES (1, 'a'); INSERT INTO ap_secret VALUES (2, 'hush')""");

    @Test
    void exceptTablesIsRefusedAPartitionWhoseRowsWouldBeSent() {
        String filter = "SELECT rowpost.capture('q', 'ap', filter => '%s', replace => true); ";
        db.run(ATTACH);
        assertThatThrownBy(() -> db.run(EXCEPT)).hasMessageContaining("it is a partition of public.ap");
        assertThat(scene.captured()).isEmpty();
        assertThatThrownBy(() -> db.run(filter.formatted("id > 0") + EXCEPT))
                .hasMessageContaining("it is a partition of public.ap");

        db.run("SELECT rowpost.capture_schema('q', 'public', '{ap,ap_secret}')");
        db.run("ALTER TABLE ap DROP CONSTRAINT ap_pkey; ALTER TABLE ap_1 ADD PRIMARY KEY (id); " + EXCEPT);
        assertThat(scene.captured()).containsExactly("public.ap_1");

        db.run("ALTER TABLE ap ADD PRIMARY KEY (id); " + filter.formatted("id <> 2") + EXCEPT);
        scene.migrate("SELECT rowpost.backfill('q')").assertNoSecretWasSent();
    }

    @ParameterizedTest
    @ValueSource(strings = {EXCEPT, "SELECT rowpost.capture('q', 'ap'), rowpost.uncapture('q', 'ap_secret')"})
    void noRepairSendsAnAttachedTableUntilItIsLetThrough(String calls) {
        scene.migrate(calls + "; SELECT rowpost.backfill('q')", ATTACH).assertNoSecretWasSent();

        db.mend("is a partition of the captured table public.ap");

        scene.migrate(calls).assertCopy("ap", "TABLE ap");
        assertThat(scene.captured()).containsExactly("public.ap");
    }

    @Test
    void anAdmittedPartitionCanBeLeftOutAgain() {
        scene.migrate(EXCEPT, ATTACH);
        db.mend("is a partition of the captured table public.ap");
        db.run("SELECT rowpost.capture_schema('q', 'public')");

        assertThatThrownBy(() -> db.run(EXCEPT)).hasMessageContaining("it is a partition of public.ap");
        db.run("SELECT rowpost.uncapture('q', 'ap_secret')");
        assertThat(db.problems())
                .anyMatch(problem -> problem.contains("is a partition of the captured table public.ap"));
    }

    @Test
    void aLaterParentOfAnExceptedTableIsHeldBack() {
        scene.migrate(EXCEPT, """
                CREATE TABLE parent (LIKE ap INCLUDING ALL) PARTITION BY LIST (id); ALTER TABLE parent ATTACH PARTITION ap_secret DEFAULT""");

        scene.assertNoSecretWasSent();
        assertThat(db.problems()).singleElement().asString().contains("partition public.ap_secret is excepted");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT rowpost.uncapture('q', 'ap_secret'); SELECT rowpost.capture('q', 'ap')",
                "SELECT rowpost.capture('q', 'ap'); SELECT rowpost.uncapture('q', 'ap_secret')"
            })
    void aPartitionsOwnCaptureCanGiveWayToItsParents(String calls) {
        db.run(ATTACH).run("SELECT rowpost.capture('q', 'ap_secret')");

        scene.migrate(calls + "; SELECT rowpost.backfill('q')").assertCopy("ap", "TABLE ap");
    }
}
