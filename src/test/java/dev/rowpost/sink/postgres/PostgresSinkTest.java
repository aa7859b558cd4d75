package dev.rowpost.sink.postgres;

import static dev.rowpost.testing.Overrides.overriding;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.api.Batch;
import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.sink.ScriptedBatch;
import dev.rowpost.testing.PgBouncer;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestEvents;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PostgresSinkTest extends Target {
    private static final TestEvents ITEMS = TestEvents.table("public", "items", "id bigint", "name text");
    private static final String TABLE = "CREATE TABLE items (id bigint PRIMARY KEY, name text)";
    private static final Map<String, Boolean> CREATE = Map.of("create_tables", true);

    @Test
    void anyEventSetsItsRowWhetherOrNotItIsThere() throws Exception {
        db.run(TABLE + "; INSERT INTO items SELECT n, 'old' FROM generate_series(1, 4) n");
        Event[] events = {
            ITEMS.insert(1, "c"), ITEMS.update(2, "u"), ITEMS.read(3, null), ITEMS.delete(4),
            ITEMS.insert(5, "c"), ITEMS.update(6, "u"), ITEMS.read(7, "r"), ITEMS.delete(8)
        };
        Sink sink = sink();
        for (int attempt = 0; attempt < 2; attempt++) {
            send(sink, events).assertDelivered();
            assertThat(rows("items")).containsExactly("1|c", "2|u", "3|", "5|c", "6|u", "7|r");
        }
    }

    @ParameterizedTest
    @CsvSource({"''", "DEFERRABLE INITIALLY DEFERRED"})
    void aRowThatIsThereAfterManyThatWereNotIsStillUpdated(String mode) throws Exception {
        db.run("CREATE TABLE items (id bigint PRIMARY KEY " + mode + ", name text)");
        Sink sink = sink();
        for (int[] range : new int[][] {{0, 6000}, {6000, 6200}, {6199, 6400}}) {
            send(
                            sink,
                            IntStream.range(range[0], range[1])
                                    .mapToObj(id -> ITEMS.read(id, range[0]))
                                    .toArray(Event[]::new))
                    .assertDelivered();
        }
        assertThat(db.lines("SELECT name, count(*) FROM items GROUP BY 1 ORDER BY 1"))
                .containsExactly("0|6000", "6000|199", "6199|201");
    }

    @Test
    void textStaysTextInInsertsAndUpdates() throws Exception {
        db.run(TABLE);
        List<String> texts = List.of("", "\\N", "\\.", "a\tb\nc\r\n\\.\n", "'); DROP TABLE items; --", "NULL", "🍣한국어");
        Sink sink = sink();
        for (int shift = 0; shift < 2; shift++) {
            int offset = shift;
            Event[] events = IntStream.range(0, texts.size())
                    .mapToObj(i -> ITEMS.update((i + offset) % texts.size(), texts.get(i)))
                    .toArray(Event[]::new);
            send(sink, events).assertDelivered();
            assertThat(db.lines("SELECT name FROM items ORDER BY (id + 7 - ?) % 7", offset))
                    .isEqualTo(texts);
        }
    }

    @Test
    void takesIdentityGeneratedAndExtraColumnsInAnotherOrder() throws Exception {
        db.run("""
                CREATE TABLE items (note text DEFAULT 'mine', loud text GENERATED ALWAYS AS (upper(name)) STORED,
                    name text, place int GENERATED ALWAYS AS IDENTITY, id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY)""");
        TestEvents items = TestEvents.table("public", "items", "id bigint", "name text", "loud text");
        Sink sink = sink();
        send(sink, items.insert(7, "a", "A")).assertDelivered();
        db.run("UPDATE items SET note = 'edited'");
        send(sink, items.update(7, "b", "B")).assertDelivered();
        assertThat(rows("items")).containsExactly("edited|B|b|1|7");
    }

    @Test
    void movesARowBetweenTheTargetsPartitions() throws Exception {
        db.run("""
                CREATE TABLE items (id bigint, name text, PRIMARY KEY (id, name)) PARTITION BY LIST (name);
                CREATE TABLE a PARTITION OF items FOR VALUES IN ('a'); CREATE TABLE b PARTITION OF items DEFAULT""");
        TestEvents items = ITEMS.withKey("id", "name");
        Sink sink = sink();
        send(sink, items.insert(1, "a"), items.insert(2, "a")).assertDelivered();
        send(sink, items.delete(1, "a"), items.insert(1, "b"), items.read(2, "a"))
                .assertDelivered();
        assertThat(db.lines("SELECT tableoid::regclass, id FROM items ORDER BY id"))
                .containsExactly("b|1", "a|2");
    }

    @ParameterizedTest
    @CsvSource({"numeric,1.0,1.00", "public.citext,a,A", "interval,1 day,24:00:00"})
    void aKeyWhoseTextChangesKeepsItsRow(String type, String before, String after) throws Exception {
        db.run("CREATE EXTENSION citext; CREATE TABLE items (id %s PRIMARY KEY, name text)".formatted(type));
        TestEvents items = TestEvents.table("public", "items", "id " + type, "name text");
        Sink sink = sink();
        send(sink, items.insert(before, "x"), items.update(after, "y")).assertDelivered();
        assertThat(rows("items")).containsExactly(after + "|y");
        send(sink, items.delete(after), items.insert(before, "z")).assertDelivered();
        assertThat(rows("items")).containsExactly(before + "|z");
        send(sink, items.update(before, "z"), items.delete(after)).assertDelivered();
        assertThat(rows("items")).isEmpty();
    }

    @Test
    void createsSchemaTableAndColumnsUnderAnyNames() throws Exception {
        String column = "\"it's ? 100%s 日本\" numeric(5,2)";
        TestEvents odd = TestEvents.table("public", "Order.s", "key text", column, "mood public.unknown");
        Sink sink = sink(Map.of("create_tables", true, "tables", Map.of("public.\"Order.s\"", "Mirror.\"a\"\"b?\"")));
        sink.check(List.of(odd.table()));
        assertThat(db.text("SELECT to_regnamespace('\"Mirror\"')")).isEmpty();

        send(sink, odd.insert("k", "1.50", "sad"), odd.insert("gone")).assertDelivered();
        TestEvents wider =
                TestEvents.table("public", "Order.s", "key text", column, "mood public.unknown", "new integer");
        send(sink, wider.update("k", "2.50", "glad", 3), wider.delete("gone")).assertDelivered();
        assertThat(rows("\"Mirror\".\"a\"\"b?\"")).containsExactly("k|2.50|glad|3");
    }

    @Test
    void takesAThousandColumns() throws Exception {
        TestEvents wide = TestEvents.table(
                "public",
                "wide",
                IntStream.range(0, 1000).mapToObj(i -> "c" + i + " integer").toArray(String[]::new));
        Sink sink = sink(CREATE);
        send(sink, wide.insert(IntStream.range(0, 1000).boxed().toArray()), wide.insert(1))
                .assertDelivered();
        send(sink, wide.update(IntStream.range(1, 1001).boxed().toArray()), wide.update(0))
                .assertDelivered();
        assertThat(db.lines("SELECT c0, c999 FROM wide ORDER BY 1")).containsExactly("0|", "1|1000");
    }

    @Test
    void workersThatStartTogetherCreateTheTableOnce() {
        List<Sink> sinks = Stream.generate(() -> sink(CREATE)).limit(4).toList();
        IntStream.range(0, 4).parallel().forEach(i -> {
            try {
                send(sinks.get(i), ITEMS.insert(i)).assertDelivered();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
        assertThat(rows("items")).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            SELECT                                                                  | has no table public.items
            CREATE TABLE items (id bigint PRIMARY KEY)                              | has no column name
            CREATE TABLE items (id bigint, name text)                               | no unique index on the source's key
            CREATE TABLE items (id bigint, name text PRIMARY KEY)                   | no unique index on the source's key
            CREATE TABLE items (id bigint PRIMARY KEY, name text, old int NOT NULL) | needs a value for old
            """)
    void aFaultThatEveryEventWouldMeetIsAnOutageWhoseFixWorks(String ddl, String problem) throws Exception {
        db.run(ddl);
        Sink sink = sink();
        assertThatThrownBy(() -> sink.check(List.of(ITEMS.table()))).hasMessageContaining(problem);
        assertThatThrownBy(() -> sink.deliver(ScriptedBatch.of(ITEMS.insert(1, "a"))))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining(problem)
                .satisfies(e -> db.run(String.valueOf(e.getMessage()).replaceFirst(".*run there: ", "")));
        send(sink, ITEMS.insert(1, "a"), ITEMS.insert(2, null)).assertDelivered();
    }

    @ParameterizedTest
    @CsvSource({
        "DROP TABLE items,has no table",
        "ALTER TABLE items DROP name,has no column name",
        "ALTER TABLE items ADD old int NOT NULL,needs a value for old"
    })
    void suchAFaultFailsNoEventWhenItComesBetweenBatches(String ddl, String problem) throws Exception {
        db.run(TABLE);
        Sink sink = sink();
        send(sink, ITEMS.delete(1)).assertDelivered();
        db.run(ddl);
        assertThatThrownBy(() -> sink.deliver(ScriptedBatch.of(ITEMS.insert(1, "a"))))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining(problem);
    }

    @Test
    void whenOneOfSeveralChangesFailsTheAdviceHasThemAll() throws Exception {
        send(sink(CREATE), ITEMS.insert(1, "private")).assertDelivered();
        // Values that don't convert are cleared, but a key's can't be.
        TestEvents later = TestEvents.table("public", "items", "id uuid", "added date", "name integer");
        assertThat(send(sink(CREATE), later.insert(2)).message(0))
                .startsWith("put off")
                .contains("ALTER \"id\" TYPE uuid", "ADD \"added\"", "ALTER \"name\" TYPE integer")
                .doesNotContain("private");
    }

    @Test
    void refusesAKeyTypeThatWouldMergeRows() {
        db.run("CREATE TABLE items (id real PRIMARY KEY, name text)");
        assertThatThrownBy(() -> send(sink(), ITEMS.insert(1))).hasMessageContaining("two keys could become one");
    }

    @Test
    void needsOnlyTheFourPrivilegesAndNoHiddenRows() throws Exception {
        String role = TestServer.get().createRole("copier");
        db.run(TABLE + "; GRANT USAGE ON SCHEMA public TO " + role);
        Sink sink = sink(Map.of("url", db.url(role)));
        assertThatThrownBy(() -> send(sink, ITEMS.insert(1)))
                .isInstanceOf(SinkUnavailableException.class)
                .satisfies(e -> db.run(String.valueOf(e.getMessage()).replaceFirst(".*run there: ", "")));
        send(sink, ITEMS.insert(1)).assertDelivered();

        db.run("ALTER TABLE items ENABLE ROW LEVEL SECURITY");
        assertThatThrownBy(() -> sink.deliver(ScriptedBatch.of(ITEMS.delete(1))))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining("row-level security");
    }

    @ParameterizedTest
    @CsvSource({"text CHECK (name <> 'wrong'),violates check constraint", "varchar(4),too long", "int,invalid input"})
    void aBadValueIsRejectedInTheTargetsWordsAndNeverCutShort(String type, String words) {
        db.run("CREATE TABLE items (id bigint PRIMARY KEY, name %s); INSERT INTO items VALUES (1, '1')"
                .formatted(type));
        for (Event bad : List.of(ITEMS.update(1, "wrong"), ITEMS.insert(2, "wrong"))) {
            ScriptedBatch batch = ScriptedBatch.of(ITEMS.insert(3, "3"), bad);
            assertThatThrownBy(() -> sink().deliver(batch))
                    .isInstanceOf(EventRejectedException.class)
                    .hasMessageContaining(words);
            assertThat(batch.kinds()).containsOnly(ScriptedBatch.UNANSWERED);
        }
        assertThat(rows("items")).containsExactly("1|1");
    }

    @Test
    void rejectsAnEmittedEventAlone() throws Exception {
        db.run(TABLE);
        assertThat(ScriptedBatch.of(TestEvents.emitted("paid", "1", "{}"), ITEMS.insert(1))
                        .sendTo(sink())
                        .kinds())
                .containsExactly("REJECTED", "DELIVERED");
    }

    @Test
    void aTargetThatIsDownIsAnOutageWithoutThePassword() {
        Sink sink = sink(Map.of("url", "postgresql://app:hunter2@127.0.0.1:" + Child.freePort() + "/shop"));
        assertThatThrownBy(() -> sink.deliver(ScriptedBatch.of(ITEMS.insert(1))))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining("refused")
                .hasMessageNotContaining("hunter2");
    }

    @Test
    void replacesAConnectionThatDiedWhileIdle() throws Exception {
        db.run(TABLE);
        Sink sink = sink();
        send(sink, ITEMS.insert(1)).assertDelivered();
        db.run("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity"
                + " WHERE datname = current_database() AND usename = current_user AND application_name = 'rowpost'");
        ScriptedBatch.of(ITEMS.insert(2)).sendTo(sink).assertDelivered();
    }

    @Test
    void aTargetThatGoesSilentIsCutOffAtTheDeadlineAndItsConnectionIsReplaced() throws Exception {
        db.run(TABLE);
        try (Proxy proxy = new Proxy(TestServer.get().port())) {
            Sink sink = sink(Map.of("url", db.url().replaceFirst("@.*/", "@127.0.0.1:" + proxy.port() + "/")));
            send(sink, ITEMS.insert(1)).assertDelivered();
            Batch batch = ScriptedBatch.of(ITEMS.insert(2)).within(Duration.ofSeconds(1));
            Batch stalling =
                    overriding(Batch.class, batch, Map.of("confirmClaim", any -> proxy.stall(Duration.ofHours(1))));

            assertThatThrownBy(() -> sink.deliver(stalling))
                    .isInstanceOf(SinkUnavailableException.class)
                    .hasMessageContaining("didn't answer within claim_timeout");

            ScriptedBatch.of(ITEMS.insert(3)).sendTo(sink).assertDelivered();
            assertThat(rows("items")).containsExactly("1|", "3|");
        }
    }

    @Test
    void aLoginThatIsRefusedLaterIsReportedWithoutWaitingForTheConnectTimeout() throws Exception {
        String role = TestServer.get().createRole("writer");
        db.run(TABLE + "; GRANT USAGE ON SCHEMA public TO " + role + "; GRANT ALL ON items TO " + role);
        Sink sink = sink(Map.of("url", db.url(role) + "?connect_timeout=0"));
        send(sink, ITEMS.insert(1)).assertDelivered();
        Session superuser = db.superuser();
        superuser.run("ALTER ROLE " + role + " NOLOGIN");
        superuser.run("SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '" + role + "'");

        assertThatThrownBy(() -> sink.deliver(ScriptedBatch.of(ITEMS.insert(2))))
                .isInstanceOf(SinkUnavailableException.class)
                .hasMessageContaining("not permitted to log in");

        superuser.run("ALTER ROLE " + role + " LOGIN");
        ScriptedBatch.of(ITEMS.insert(2)).sendTo(sink).assertDelivered();
    }

    @Test
    void aLockedCopyIsAnOutage() throws Exception {
        db.run(TABLE);
        Sink sink = sink();
        send(sink, ITEMS.insert(1)).assertDelivered();
        try (Session other = db.session().run("BEGIN; LOCK items")) {
            // On a busy machine the deadline can come before the lock timeout.
            await().untilAsserted(() -> assertThatThrownBy(
                            () -> sink.deliver(ScriptedBatch.of(ITEMS.update(1)).alwaysLeft(Duration.ofSeconds(2))))
                    .isInstanceOf(SinkUnavailableException.class)
                    .hasMessageContaining("holds a lock"));
            other.run("COMMIT");
        }
    }

    @Test
    void aSlowTargetGetsSmallerTransactionsAndNotTheSameOneAgain() throws Exception {
        db.run(TABLE + """
                ; CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.05); RETURN NEW; END';
                CREATE TRIGGER slow BEFORE INSERT ON items FOR EACH ROW EXECUTE FUNCTION slow()""");
        List<Event> events = IntStream.range(0, 64).mapToObj(ITEMS::insert).toList();
        // On a busy machine the deadline can come before the statement timeout, which is an outage.
        Sink sink = await().ignoreException(SinkUnavailableException.class)
                .until(
                        () -> {
                            Sink fresh = sink();
                            fresh.check(List.of(ITEMS.table()));
                            assertThat(new ScriptedBatch(events)
                                            .alwaysLeft(Duration.ofSeconds(2))
                                            .sendTo(fresh)
                                            .kinds())
                                    .containsOnly(ScriptedBatch.UNANSWERED);
                            return fresh;
                        },
                        any -> true);

        ScriptedBatch next = new ScriptedBatch(events);
        next.wrapUp();
        assertThat(next.sendTo(sink).kinds().stream().filter("DELIVERED"::equals))
                .hasSize(8);
        assertThat(rows("items")).hasSize(8);
    }

    @Test
    void ignoresTheTargetsDefaultsAlsoThroughPgBouncer(@TempDir Path folder) throws Exception {
        try (TestDatabase odd = TestDatabase.empty("ENCODING 'EUC_JP' LOCALE 'C'")) {
            for (String setting : List.of(
                    "default_transaction_isolation = serializable",
                    "IntervalStyle = sql_standard",
                    "array_nulls = off",
                    "quote_all_identifiers = on",
                    "search_path = nowhere")) {
                odd.run("ALTER DATABASE " + odd.name() + " SET " + setting);
            }
            TestEvents spans = TestEvents.table("public", "spans", "id text", "span interval", "tags text[]");
            Sink sink = sink(Map.of("url", new PgBouncer(odd, folder, 1).url(), "create_tables", true));
            for (int round = 0; round < 7; round++) {
                send(sink, spans.update("日本", "-1 days +02:00:00", "{NULL}"), spans.update("b"))
                        .assertDelivered();
            }
            assertThat(odd.lines("SELECT id, span, tags[1] IS NULL FROM spans WHERE id <> 'b'"))
                    .containsExactly("日本|-1 days +02:00:00|t");
            assertThatThrownBy(() -> send(sink, spans.insert("🍣"))).isInstanceOf(EventRejectedException.class);
        }
    }

    @Test
    void refusesTableMapsThatAreWrong() {
        assertThatThrownBy(() -> sink(Map.of("tables", Map.of("items", "mirror.items"))))
                .hasMessageStartingWith("sink.tables.items must have schema.table");
        assertThatThrownBy(() -> send(sink(Map.of("tables", Map.of("public.itmes", "a.b"))), ITEMS.insert(1)))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("public.itmes is not captured");
        Event other = TestEvents.table("public", "other", "id bigint").insert(1);
        assertThatThrownBy(() ->
                        send(sink(Map.of("tables", Map.of("public.other", "public.items"))), ITEMS.insert(1), other))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("would merge");
    }
}
