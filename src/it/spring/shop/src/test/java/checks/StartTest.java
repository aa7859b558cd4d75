package checks;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Event;
import dev.rowpost.spring.Change;
import dev.rowpost.spring.MemoryOutbox;
import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostListener;
import dev.rowpost.spring.RowpostTester;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Transactional;

/** What stops the start, and what the properties do. */
@Timeout(60)
class StartTest {
    static class Fine {
        @RowpostListener(queue = "${queue:q}")
        void on(Event event) {}
    }

    static class Transactionally {
        @RowpostListener(queue = "q", transactional = true)
        void on(Event event) {}
    }

    static class Returns {
        @RowpostListener(queue = "q")
        CompletableFuture<Void> on(Event event) {
            return null;
        }
    }

    static class Asynchronous {
        @Async
        @RowpostListener(queue = "q")
        void on(Event event) {}
    }

    static class TwoPayloads {
        @RowpostListener(queue = "q")
        void on(String one, String two) {}
    }

    static class BareRow {
        @RowpostListener(queue = "q", table = "public.t")
        void on(String row) {}
    }

    static class NoSchema {
        @RowpostListener(queue = "q", table = "t")
        void on(Event event) {}
    }

    static class ChangeOfType {
        @RowpostListener(queue = "q", type = "t")
        void on(Change<String> change) {}
    }

    @Transactional
    static class Private {
        @RowpostListener(queue = "q")
        private void on(Event event) {}

        public void proxied() {}
    }

    record Emitter(Outbox outbox) {}

    private static final Database DATABASE = Database.migrated();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        Returns      | Returns.on must return void
        Asynchronous | not be @Async
        TwoPayloads  | TwoPayloads.on has the wrong parameters
        BareRow      | must take Change<String>
        NoSchema     | write table = "public.t"
        ChangeOfType | replace type by table
        Private      | remove private
        """)
    void aWrongListenerIsNamed(String name, String message) throws Exception {
        refuses(Apps.on(DATABASE, Class.forName("checks.StartTest$" + name)), message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        queue=absent                          | create_queue
        rowpost.queues.q.treads=4             | rowpost.queues.q.treads is an unknown key
        rowpost.queues.q.retry.max-attempts=x | rowpost.queues.q.retry.max_attempts must be a whole number
        rowpost.queues.other.threads=1        | rowpost.queues.other has no destination
        rowpost.queues.q.sink.type=file       | has both a sink and the listeners [Fine.on]
        rowpost.max-connections=0             | must be from 1 to
        rowpost.data-source=absent            | give one of [pool]
        """)
    void aWrongPropertyIsNamed(String property, String message) {
        refuses(Apps.on(DATABASE, Fine.class).withPropertyValues(property), message);
    }

    @Test
    void aQueuesListenersAgreeOnTransactions() {
        refuses(Apps.on(DATABASE, Fine.class, Transactionally.class), "differ in transactional");
    }

    @Test
    void aMissingSchemaStopsOnlyAnApplicationThatUsesRowpost() {
        Database empty = Database.empty();
        refuses(Apps.on(empty, Fine.class), "set rowpost.migrate=true");
        refuses(Apps.on(empty).withBean(Emitter.class), "set rowpost.migrate=true");
        Apps.on(empty).run(app -> assertThat(app).hasNotFailed().doesNotHaveBean("rowpostHealthIndicator"));
    }

    @Test
    void twoDataSourcesNeedAChoiceOnlyOnceRowpostIsUsed() {
        ApplicationContextRunner two = Apps.bare()
                .withBean("reports", HikariDataSource.class, () -> Apps.pool(Database.empty()))
                .withBean("orders", HikariDataSource.class, () -> Apps.pool(DATABASE));
        two.run(app -> assertThat(app).hasNotFailed());
        refuses(two.withBean(Fine.class), "[reports, orders]; name the one with the queues in rowpost.data-source");
        two = two.withPropertyValues("rowpost.data-source=orders");
        two.withBean(Fine.class).run(app -> assertThat(app).hasBean("rowpostHealthIndicator"));
        refuses(two.withBean(Transactionally.class), "has no transaction manager");
    }

    @Test
    void aSinkTakesItsOptionsFromProperties() {
        Database database = Database.migrated().run("""
        CREATE TABLE items (id int PRIMARY KEY);
        SELECT rowpost.capture('q', 'items');
        INSERT INTO items VALUES (1)""");
        String sink = "rowpost.queues.q.sink.";
        Apps.stepped(database)
                .withPropertyValues(
                        sink + "type=postgres",
                        sink + "url=" + database.url(),
                        sink + "create-tables=true",
                        sink + "tables.public.items=public.copy",
                        "rowpost.queues.q.batch_size=5")
                .run(app -> {
                    assertThat(Apps.drain(app)).as("with no sink asked for").isZero();
                    assertThat(app.getBean(RowpostTester.class).withSinks().drain())
                            .isOne();
                });
        assertThat(database.lines("TABLE copy")).containsExactly("1");
    }

    @Test
    void onH2TheStartSaysWhatToSetAndThatWorks() {
        ApplicationContextRunner h2 = Apps.bare()
                .withBean(DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:old"))
                .withUserConfiguration(Apps.Transactions.class)
                .withBean(Fine.class)
                .withBean(Emitter.class);
        refuses(h2, "the data source is H2; set rowpost.enabled=false");
        h2 = h2.withPropertyValues("rowpost.migrate=true");
        refuses(h2, "the data source is H2; set rowpost.enabled=false");

        h2.withPropertyValues("rowpost.enabled=false").run(app -> {
            assertThat(app).doesNotHaveBean("rowpostHealthIndicator");
            Apps.transaction(app)
                    .executeWithoutResult(status -> app.getBean(Outbox.class).emit("q", "kept", 1, null));
            assertThat(app.getBean(MemoryOutbox.class).events())
                    .extracting(MemoryOutbox.Emitted::type)
                    .containsExactly("kept");
        });
    }

    private static void refuses(ApplicationContextRunner runner, String message) {
        runner.run(app -> assertThat(app).getFailure().rootCause().hasMessageContaining(message));
    }
}
