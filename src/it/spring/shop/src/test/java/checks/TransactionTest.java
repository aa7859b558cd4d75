package checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.rowpost.api.Event;
import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostListener;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** The outbox and transactional listeners with JDBC alone. The shop's tests have JPA. */
@Timeout(60)
class TransactionTest {
    static class Books {
        static final List<String> CALLBACKS = new CopyOnWriteArrayList<>();

        @Autowired
        JdbcTemplate jdbc;

        @Autowired
        Outbox outbox;

        @Transactional
        @RowpostListener(queue = "q", transactional = true)
        public void book(String what, Event event) throws IOException {
            jdbc.update("INSERT INTO books VALUES (?)", what);
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    String mark = status == STATUS_COMMITTED
                            ? jdbc.queryForObject(
                                    "SELECT status FROM rowpost.events WHERE id = ?", String.class, event.seq())
                            : "undone";
                    CALLBACKS.add(what + " " + mark);
                }
            });
            switch (what) {
                case "throws" -> throw new IOException("checked");
                case "rollback-only" ->
                    TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
                case "deferred" -> jdbc.update("INSERT INTO books VALUES (?)", what);
                case "emits" -> outbox.emit("q", "entry", "next", "emitted");
                default -> {}
            }
        }
    }

    private final Database database =
            Database.migrated().run("CREATE TABLE books (what text UNIQUE DEFERRABLE INITIALLY DEFERRED)");

    @ParameterizedTest
    @CsvSource({"throws, checked", "rollback-only, rollback-only"})
    void aFailureUndoesOnlyItsOwnWritesAndCallbacksWaitForTheRealCommit(String what, String message) {
        emit("first", what, "last");

        Apps.stepped(database, Books.class)
                .withPropertyValues("rowpost.queues.q.retry.initial-delay=1h", "rowpost.queues.q.retry.max-delay=1h")
                .run(app -> {
                    assertThat(AopUtils.isAopProxy(app.getBean(Books.class))).isTrue();
                    assertThatThrownBy(() -> Apps.drain(app)).hasMessageContaining(message);
                    Apps.drain(app);
                });

        assertThat(database.lines("TABLE books")).containsExactlyInAnyOrder("first", "last");
        assertThat(Books.CALLBACKS).containsOnly("first processed", what + " undone", "last processed");
    }

    @Test
    void aDeferredConstraintFailsItsOwnEvent() {
        emit("deferred");

        Apps.stepped(database, Books.class)
                .run(app -> assertThatThrownBy(() -> Apps.drain(app)).hasMessageContaining("books_what_key"));

        assertThat(database.lines("TABLE books")).isEmpty();
        assertThat(Books.CALLBACKS).containsExactly("deferred undone");
    }

    @Test
    void aDrainDeliversWhatListenersEmit() {
        emit("emits");

        Apps.stepped(database, Books.class)
                .run(app -> assertThat(Apps.drain(app)).isEqualTo(2));

        assertThat(database.lines("TABLE books")).containsExactly("emits", "emitted");
    }

    @Test
    void theOutboxNeedsATransactionOnItsOwnDataSource() {
        Apps.stepped(database).run(app -> {
            Runnable emit = () -> app.getBean(Outbox.class).emit("q", "entry", 1, null);
            assertThatThrownBy(emit::run)
                    .isInstanceOf(IllegalTransactionStateException.class)
                    .hasMessageContaining("@Transactional");
            TransactionTemplate elsewhere =
                    new TransactionTemplate(new JdbcTransactionManager(new DriverManagerDataSource(database.url())));
            assertThatThrownBy(() -> elsewhere.executeWithoutResult(status -> {
                        app.getBean(JdbcTemplate.class).execute("SELECT 1");
                        emit.run();
                    }))
                    .isInstanceOf(IllegalTransactionStateException.class);
            Apps.transaction(app).executeWithoutResult(status -> {
                emit.run();
                status.setRollbackOnly();
            });
            assertThat(database.lines("SELECT id FROM rowpost.events")).isEmpty();
            Apps.transaction(app).executeWithoutResult(status -> emit.run());
        });
        assertThat(database.lines("SELECT id FROM rowpost.events")).hasSize(1);
    }

    private void emit(String... entries) {
        Books.CALLBACKS.clear();
        for (String entry : entries) {
            database.run("SELECT rowpost.emit('q', 'entry', '" + entry + "', '\"" + entry + "\"')");
        }
    }
}
