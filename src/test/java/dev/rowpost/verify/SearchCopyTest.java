package dev.rowpost.verify;

import static dev.rowpost.verify.TestOptions.differences;
import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.peers.SearchNode;
import dev.rowpost.verify.QueueCopy.Mode;
import dev.rowpost.verify.QueueCopy.Result;
import dev.rowpost.worker.SteppedWorker;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Verify against a real OpenSearch. */
class SearchCopyTest {
    private final SearchNode node = SearchNode.shared();

    @AutoClose
    private final TestDatabase source = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private final Sink sink =
            Workers.sink(Map.of("type", "opensearch", "url", node.url(), "index", source.name(), "create_index", true));
    private final SteppedWorker worker = Workers.open(source, "q", sink);

    @AfterEach
    void deleteIndex() {
        node.call("DELETE", "/" + source.name(), "");
    }

    @Test
    void findsAndMendsWhatWasChangedInTheIndex() throws Exception {
        source.run("""
                CREATE TABLE t (id bigint PRIMARY KEY, name text, price numeric, tags text[], at timestamptz);
                INSERT INTO t SELECT n, '商品 ' || n, 1.50, '{a,NULL}', now() FROM generate_series(1, 2500) n;
                SELECT rowpost.capture('q', 't'); SELECT rowpost.backfill('q')""");
        worker.drain();
        assertThat(verify(Mode.REPORT).clean()).isTrue();

        String index = "/" + source.name();
        node.call("DELETE", index + "/_doc/1", "");
        node.call("PUT", index + "/_doc/9000", "{\"id\":9000}");
        node.call("POST", index + "/_update/2000", "{\"doc\":{\"price\":2}}");
        Result result = verify(Mode.REPAIR);
        assertThat(result.found().copyRows()).isEqualTo(2500);
        assertThat(differences(result.found())).containsExactly("MISSING 1", "EXTRA 9000", "DIFFERENT 2000 [price]");
        assertThat(result.clean()).isTrue();
        assertThat(node.call("GET", index + "/_doc/2000", "")
                        .at("/_source/price")
                        .asDouble())
                .isEqualTo(1.5);
    }

    @Test
    void mendsWhatADisabledTriggerMissedUnderACompositeKey() throws Exception {
        source.run("""
                CREATE TABLE t (at timestamptz, tag bytea, v int, PRIMARY KEY (at, tag));
                SELECT rowpost.capture('q', 't');
                INSERT INTO t SELECT to_timestamp(n + 0.5), int4send(n), n FROM generate_series(1, 3) n""");
        worker.drain();
        source.run("""
                ALTER TABLE t DISABLE TRIGGER USER; DELETE FROM t WHERE v = 1; UPDATE t SET v = 0 WHERE v = 2;
                ALTER TABLE t ENABLE TRIGGER USER; SELECT rowpost.capture('q', 't')""");
        Result result = verify(Mode.REPAIR);
        assertThat(result.found().differences()).isEqualTo(2);
        assertThat(result.left().copyRows()).isEqualTo(2);
        assertThat(result.clean()).isTrue();
        assertThat(source.lines("TABLE rowpost.problems")).isEmpty();
    }

    @Test
    void aKeysOldSpellingIsAnExtraDocument() throws Exception {
        source.run(
                "CREATE TABLE t (id numeric PRIMARY KEY); SELECT rowpost.capture('q', 't'); INSERT INTO t VALUES (1.0)");
        worker.drain();
        source.run("ALTER TABLE t DISABLE TRIGGER USER; UPDATE t SET id = 1.00; ALTER TABLE t ENABLE TRIGGER USER");
        Result result = verify(Mode.REPAIR);
        assertThat(differences(result.found())).containsExactly("MISSING 1.00", "EXTRA 1.0");
        assertThat(result.left().copyRows()).isEqualTo(1);
    }

    private Result verify(Mode mode) throws Exception {
        return new QueueCopy(source.pool(), "q", sink, false)
                .verify("t", mode, TestOptions.afterEachWalk(Duration.ZERO, task -> worker.drain()))
                .get(0);
    }
}
