package dev.rowpost.sink.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Event;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.TestEvents;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys arrive in any order, and the target's foreign keys and unique indexes don't like every order. */
class ConstraintsTest extends Target {
    private static final TestEvents PARENTS = TestEvents.table("public", "parents", "id integer", "name text");
    private static final TestEvents CHILDREN = TestEvents.table("public", "children", "id integer", "parent integer");

    private Sink family(String action) {
        db.run("""
                CREATE TABLE parents (id int PRIMARY KEY, name text UNIQUE);
                CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES parents %s);
                INSERT INTO parents VALUES (1, 'a'), (2, 'b'); INSERT INTO children VALUES (10, 1)""".formatted(action));
        Sink sink = sink();
        sink.check(List.of(PARENTS.table(), CHILDREN.table()));
        return sink;
    }

    private static ScriptedBatch deliver(Sink sink, Event... events) throws Exception {
        return ScriptedBatch.of(events).sendTo(sink);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "DEFERRABLE INITIALLY DEFERRED"})
    void aChildThatComesFirstWaitsAloneForItsParent(String action) throws Exception {
        Sink sink = family(action);
        ScriptedBatch early = deliver(sink, CHILDREN.insert(11, 3), CHILDREN.insert(12, 2), CHILDREN.insert(13));
        assertThat(early.kinds()).containsExactly("AWAITS_ROW", "DELIVERED", "DELIVERED");
        assertThat(early.message(0)).contains("children_parent_fkey");

        deliver(sink, CHILDREN.insert(11, 3), PARENTS.insert(3, "c")).assertDelivered();
        assertThat(rows("children")).containsExactly("10|1", "11|3", "12|2", "13|");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ON DELETE CASCADE", "ON DELETE SET NULL", "ON DELETE RESTRICT", ""})
    void anOldParentsDeleteWaitsUntilItsChildHasMoved(String action) throws Exception {
        Sink sink = family(action);
        assertThat(deliver(sink, PARENTS.delete(1)).kinds()).containsExactly("AWAITS_ROW");
        assertThat(rows("children")).containsExactly("10|1");

        deliver(sink, PARENTS.delete(1), CHILDREN.update(10, 2)).assertDelivered();
        assertThat(rows("children")).containsExactly("10|2");
        deliver(sink, PARENTS.delete(2), CHILDREN.delete(10)).assertDelivered();
        assertThat(rows("parents")).isEmpty();
    }

    @Test
    void aCascadeStillClearsTheTargetsOwnTablesButNotACopyBehindThem() throws Exception {
        db.run("""
                CREATE TABLE parents (id int PRIMARY KEY, name text);
                CREATE TABLE own (id int PRIMARY KEY REFERENCES parents ON DELETE CASCADE);
                CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES own ON DELETE CASCADE);
                INSERT INTO parents VALUES (1), (2); INSERT INTO own VALUES (1), (2); INSERT INTO children VALUES (10, 1)""");
        Sink sink = sink();
        sink.check(List.of(PARENTS.table(), CHILDREN.table()));
        assertThat(deliver(sink, PARENTS.delete(1), PARENTS.delete(2)).kinds())
                .containsExactly("AWAITS_ROW", "DELIVERED");
        assertThat(rows("own")).containsExactly("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "ON DELETE CASCADE"})
    void aTreeComesAndGoesInAnyOrder(String action) throws Exception {
        db.run("CREATE TABLE children (id int PRIMARY KEY, parent int REFERENCES children " + action + ")");
        Sink sink = sink();
        // Each row's parent is the next, up to a root; the first row is an orphan.
        Event[] rows = IntStream.rangeClosed(0, 50)
                .mapToObj(i -> CHILDREN.insert(i, i == 0 ? "99" : i == 50 ? null : i + 1))
                .toArray(Event[]::new);
        assertThat(send(sink, rows).kinds()).startsWith("AWAITS_ROW").containsOnlyOnce("AWAITS_ROW");

        assertThat(deliver(sink, deletes(2)).kinds()).containsOnly("AWAITS_ROW");
        assertThat(rows("children")).hasSize(50);
        deliver(sink, deletes(1)).assertDelivered();
        assertThat(rows("children")).isEmpty();
    }

    private static Event[] deletes(int from) {
        return IntStream.rangeClosed(from, 50).mapToObj(CHILDREN::delete).toArray(Event[]::new);
    }

    @Test
    void aUniqueValueMovesOnceItsOldRowLetsGo() throws Exception {
        Sink sink = family("");
        assertThat(deliver(sink, PARENTS.update(1, "b")).kinds()).containsExactly("AWAITS_ROW");
        deliver(sink, PARENTS.insert(3, "a"), PARENTS.update(1, "b"), PARENTS.update(2, "c"))
                .assertDelivered();
        assertThat(rows("parents")).containsExactly("1|b", "2|c", "3|a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ADD CHECK (true)",
                "ALTER name SET NOT NULL",
                "ALTER name SET NOT NULL, ADD CHECK (name ~ '^[a-c]$')",
                "DROP CONSTRAINT parents_name_key, ADD UNIQUE (name) DEFERRABLE",
                "DROP CONSTRAINT parents_name_key, ADD EXCLUDE (lower(name) WITH =) WHERE ('[\"a\", \"b\"]'::jsonb ? name)",
                "DROP CONSTRAINT parents_name_key, ADD loud text GENERATED ALWAYS AS (upper(name)) STORED UNIQUE"
            })
    void aSwapKeepsChildrenAndTheTargetsOwnColumns(String change) throws Exception {
        Sink sink = family("ON DELETE CASCADE");
        db.run("INSERT INTO children VALUES (11, 2); ALTER TABLE parents ADD own serial, " + change);
        sink.check(List.of(PARENTS.table(), CHILDREN.table()));

        deliver(sink, PARENTS.update(1, "b"), PARENTS.update(2, "a"), PARENTS.insert(3, "c"))
                .assertDelivered();

        assertThat(db.lines("SELECT id, name, own FROM parents WHERE id < 3 ORDER BY 1"))
                .containsExactly("1|b|1", "2|a|2");
        assertThat(rows("children")).containsExactly("10|1", "11|2");
    }

    @Test
    void aSwapThatATriggerWouldMistakeForADeleteWaitsWithAFixThatRuns() throws Exception {
        Sink sink = family("");
        db.run("""
                ALTER TABLE parents ALTER name SET NOT NULL, ADD CHECK (name ~ '^[a-c]$');
                INSERT INTO children VALUES (11, 2);
                CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
                CREATE TRIGGER farewell AFTER DELETE ON children FOR EACH ROW EXECUTE FUNCTION note()""");
        Event[] swap = {PARENTS.update(1, "b"), PARENTS.update(2, "a"), PARENTS.insert(3, "c")};

        ScriptedBatch stuck = deliver(sink, swap);
        assertThat(stuck.kinds()).containsExactly("AWAITS_ROW", "AWAITS_ROW", "DELIVERED");
        assertThat(stuck.message(0)).contains("parents_name_key", "farewell");

        db.run(stuck.message(0).replaceFirst(".*run there: ", ""));
        deliver(sink, swap).assertDelivered();
        assertThat(rows("parents")).containsExactly("1|b", "2|a", "3|c");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "ON DELETE CASCADE ON UPDATE CASCADE",
                "ON DELETE SET NULL ON UPDATE SET NULL",
                "ON DELETE RESTRICT ON UPDATE RESTRICT"
            })
    void aChildStaysWhenAnotherRowTakesItsParentsValue(String actions) throws Exception {
        db.run("""
                CREATE TABLE parents (id int PRIMARY KEY, name text UNIQUE);
                CREATE TABLE children (id int PRIMARY KEY, parent text REFERENCES parents (name) %s);
                INSERT INTO parents VALUES (1, '7'); INSERT INTO children VALUES (10, '7')""".formatted(actions));
        Sink sink = sink();
        sink.check(List.of(PARENTS.table(), CHILDREN.table()));

        assertThat(deliver(sink, PARENTS.update(1, "8")).kinds()).containsExactly("AWAITS_ROW");
        deliver(sink, PARENTS.update(1, "8"), PARENTS.insert(2, "7")).assertDelivered();
        deliver(sink, PARENTS.delete(2), PARENTS.insert(3, "7")).assertDelivered();

        assertThat(rows("parents")).containsExactly("1|8", "3|7");
        assertThat(rows("children")).containsExactly("10|7");
    }

    @Test
    void findsAConflictOfAnExpressionIndex() throws Exception {
        Sink sink = family("");
        db.run("CREATE UNIQUE INDEX loud ON parents (upper(name))");
        ScriptedBatch batch = deliver(sink, PARENTS.insert(3, "c"), PARENTS.insert(4, "A"), PARENTS.insert(5, "e"));
        assertThat(batch.kinds()).containsExactly("DELIVERED", "AWAITS_ROW", "DELIVERED");
        assertThat(batch.message(1)).contains("\"loud\"");
    }
}
