package dev.rowpost.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.rowpost.api.Event;
import dev.rowpost.testing.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.core.env.MapPropertySource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.IllegalTransactionStateException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.databind.json.JsonMapper;

/** The beans in a plain Spring context. Whatever needs Boot or JPA is tested in src/it/spring. */
class ApplicationTest {
    record Emitter(Outbox outbox) {}

    static class Listener {
        final CompletableFuture<String> key = new CompletableFuture<>();

        @RowpostListener(queue = "q")
        void on(Event event) {
            key.complete(event.keyText());
        }
    }

    static class OldListener {
        @RowpostListener(queue = "q", type = "old")
        void on(Event event) {}
    }

    static class UsersTest {
        @Autowired
        RowpostTester rowpostTester;
    }

    @AutoClose
    private final TestDatabase db = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private final AnnotationConfigApplicationContext app = new AnnotationConfigApplicationContext();

    @ParameterizedTest
    @CsvSource({"afterCommit, false", "afterCompletion, false", "afterCompletion, true"})
    void anEndedTransactionTakesNoEventButANewOneInItsCallbackDoes(String callback, boolean rollBack) {
        start(Emitter.class);
        Outbox outbox = app.getBean(Emitter.class).outbox();
        TransactionTemplate joining = new TransactionTemplate(app.getBean(JdbcTransactionManager.class));
        TransactionTemplate separate = new TransactionTemplate(app.getBean(JdbcTransactionManager.class));
        separate.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        List<String> refused = new ArrayList<>();
        Consumer<String> emit = key -> {
            try {
                outbox.emit("q", key, key, null);
            } catch (IllegalTransactionStateException e) {
                refused.add(key);
            }
        };
        Consumer<String> called = name -> {
            if (name.equals(callback)) {
                emit.accept("direct");
                joining.executeWithoutResult(status -> emit.accept("joining"));
                separate.executeWithoutResult(status -> emit.accept("separate"));
                emit.accept("resumed");
            }
        };

        joining.executeWithoutResult(status -> {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public int getOrder() {
                    return HIGHEST_PRECEDENCE;
                }

                @Override
                public void beforeCommit(boolean readOnly) {
                    emit.accept("before");
                }

                @Override
                public void afterCommit() {
                    called.accept("afterCommit");
                }

                @Override
                public void afterCompletion(int outcome) {
                    called.accept("afterCompletion");
                }
            });
            if (rollBack) {
                status.setRollbackOnly();
            }
        });
        joining.executeWithoutResult(status -> emit.accept("next"));

        assertThat(refused).containsExactly("direct", "joining", "resumed");
        assertThat(db.lines("SELECT key::jsonb #>> '{}' FROM rowpost.events ORDER BY id"))
                .isEqualTo(rollBack ? List.of("separate", "next") : List.of("before", "separate", "next"));
    }

    @Test
    void anEndedTransactionIsSeenAlsoIfNoBeanHadTheOutboxAtTheStart() {
        start(Object.class);
        TransactionSynchronization late = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                app.getBean(Outbox.class).emit("q", "late", 1, null);
            }
        };

        assertThatThrownBy(() -> new TransactionTemplate(app.getBean(JdbcTransactionManager.class))
                        .executeWithoutResult(
                                status -> TransactionSynchronizationManager.registerSynchronization(late)))
                .isInstanceOf(IllegalTransactionStateException.class);
    }

    @Test
    void listingAllBeansNeedsNoDataSourceOrMapper() {
        db.closeLater(app).register(RowpostAutoConfiguration.class);
        app.registerBean("lister", SmartInitializingSingleton.class, () -> () -> app.getBeansOfType(Object.class));

        app.refresh();

        assertThat(app.getBeanFactory().getSingletonNames()).contains("rowpostOutbox", "rowpostTester");
    }

    @Test
    void anInjectedOutboxStillHasTheStartCheckTheSchema() {
        db.run("DROP SCHEMA rowpost CASCADE");

        assertThatThrownBy(() -> start(Emitter.class)).rootCause().hasMessageContaining("rowpost.migrate=true");
    }

    @Test
    void listingAllBeansLeavesTheWorkerRunningAndInjectingTheTesterStopsIt() throws Exception {
        start(Listener.class);
        WorkerLifecycle worker = app.getBean(WorkerLifecycle.class);

        app.getBeansOfType(Object.class);
        app.getBean(RowpostTester.class);
        assertThat(worker.isRunning()).isTrue();
        db.run("SELECT rowpost.emit('q', 't', 'background', '{}')");
        assertThat(app.getBean(Listener.class).key.get()).isEqualTo("background");

        UsersTest test = new UsersTest();
        app.getAutowireCapableBeanFactory().autowireBean(test);
        assertThat(worker.isRunning()).isFalse();
        db.run("SELECT rowpost.emit('q', 't', 'drained', '{}')");
        assertThat(test.rowpostTester.drain()).isOne();
    }

    @Test
    void theTesterDeliversWhatIsDueAtATime() {
        start(Listener.class);
        db.run("SELECT rowpost.subscribe('q', '{remind}')");
        RowpostTester tester = app.getBean(RowpostTester.class);
        Outbox outbox = app.getBean(Outbox.class);
        Instant tomorrow = Instant.now().plus(Duration.ofDays(1));
        inTransaction(status -> {
            outbox.emitAt("q", "remind", "cancelled", null, tomorrow);
            outbox.emitAt("q", "remind", "later", null, tomorrow.plusSeconds(3600));
            assertThat(outbox.publish("remind", "due", null, tomorrow)).isOne();
            assertThat(outbox.cancel("q", "remind", "cancelled")).isOne();
        });

        assertThat(tester.drain()).isZero();
        assertThat(tester.drain(tomorrow)).isOne();
        assertThat(app.getBean(Listener.class).key).isCompletedWithValue("due");
    }

    @Test
    void anUnknownTypeIsRetriedSinceANewerInstanceMayKnowIt() {
        app.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("test", Map.of("rowpost.auto-startup", "false")));
        start(OldListener.class);
        db.run("SELECT rowpost.emit('q', 'new', 'k', '{}')");

        assertThatThrownBy(app.getBean(RowpostTester.class)::drain)
                .hasMessage("no @RowpostListener of queue q takes type new");

        assertThat(db.text("SELECT status FROM rowpost.events")).isEqualTo("retrying");
    }

    @Test
    void whenDisabledTheOutboxKeepsWhatCommits() {
        app.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource("test", Map.of("rowpost.enabled", "false")));
        start(Listener.class);
        MemoryOutbox outbox = app.getBean(MemoryOutbox.class);

        inTransaction(status -> outbox.emitAt("q", "kept", 1, "payload", Instant.MAX));
        inTransaction(status -> {
            outbox.emitAt("q", "kept", 1, null, Instant.MAX);
            assertThat(outbox.cancel("q", "kept", 1)).isEqualTo(2);
            status.setRollbackOnly();
        });

        assertThat(outbox.events())
                .containsExactly(new MemoryOutbox.Emitted(1, "q", "kept", "1", "payload", Instant.MAX));
        assertThat(app.containsBean("rowpostWorker")).isFalse();
    }

    private void inTransaction(Consumer<TransactionStatus> work) {
        new TransactionTemplate(app.getBean(JdbcTransactionManager.class)).executeWithoutResult(work);
    }

    private void start(Class<?> bean) {
        HikariDataSource pool = db.closeLater(new HikariDataSource());
        pool.setDataSource(db.dataSource());
        pool.setAutoCommit(false);
        pool.setMinimumIdle(0);
        db.closeLater(app).register(bean, RowpostAutoConfiguration.class, DisabledAutoConfiguration.class);
        app.registerBean(DataSource.class, () -> pool);
        app.registerBean(JdbcTransactionManager.class, () -> new JdbcTransactionManager(pool));
        app.registerBean(JsonMapper.class, () -> new JsonMapper());
        app.refresh();
    }
}
