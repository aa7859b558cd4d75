package dev.rowpost.outbox;

import static dev.rowpost.testing.Background.inBackground;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.rowpost.Rowpost;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.tools.Session;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code subscribe} and {@code publish}. */
class SubscriptionTest {
    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated().run("SELECT rowpost.create_queue('mail')");

    @Test
    void aNewQueueNeedsNoChangeInThePublisher() throws SQLException {
        String role = TestServer.get().createRole("shop");
        DB.run("SELECT rowpost.grant_access(?, 'emitter')", role);
        Session shop = DB.session(role);
        assertThat(Rowpost.publish(shop.connection(), "order.paid", "1", "{}")).isZero();

        DB.run("""
                SELECT rowpost.subscribe('mail', '{order.*, order.paid, a_%*}'), rowpost.subscribe('mail', '{order.paid}');
                SELECT rowpost.create_queue('audit'); SELECT rowpost.subscribe('audit', '{*}')""");

        assertThat(Rowpost.publish(shop.connection(), "order.paid", "2", "{}")).isEqualTo(2);
        assertThat(
                        shop.lines(
                                "SELECT rowpost.publish(type, '3', NULL, now() + '1 day') FROM unnest('{order,orderxpaid,abc,a_%c}'::text[]) type"))
                .containsExactly("1", "1", "1", "2");
        assertThat(DB.lines("SELECT source, status FROM rowpost.events WHERE queue = 'mail' ORDER BY id"))
                .containsExactly("order.paid|pending", "a_%c|scheduled");
        assertThat(shop.number("SELECT rowpost.cancel('mail', 'a_%c', '3')")).isOne();

        DB.run("SELECT rowpost.unsubscribe('mail', '{order.*, a_%*}'), rowpost.drop_queue('audit', force => true)");
        assertThat(DB.lines("TABLE rowpost.subscriptions")).containsExactly("mail|order.paid");
    }

    @Test
    void aSubscriberThatIsDroppedMeanwhileDoesNotFailThePublisher() {
        DB.run("SELECT rowpost.create_queue('gone'); SELECT rowpost.subscribe('gone', '{news}')");
        Session admin = DB.session().run("BEGIN; SELECT rowpost.drop_queue('gone')");
        Session shop = DB.session();
        long pid = shop.number("SELECT pg_backend_pid()");

        CompletableFuture<Long> queues = inBackground(() -> shop.number("SELECT rowpost.publish('news', 'k', '{}')"));
        await().until(() -> DB.number("SELECT cardinality(pg_blocking_pids(?::int))", pid) > 0);
        admin.run("COMMIT");

        assertThat(queues.join()).isZero();
    }

    @Test
    void anEmitterOnOneQueueMayNotPublish() {
        String role = TestServer.get().createRole("narrow");
        DB.run("SELECT rowpost.grant_access(?, 'emitter', 'mail')", role);

        assertThatThrownBy(() -> DB.session(role).run("SELECT rowpost.publish('t', 'k', '{}')"))
                .hasMessageContaining("needs emitter access on all queues");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            subscribe('mail', '{order.*.paid}') | type 'order.*.paid' has a * before its end
            subscribe('mail', '{**}')           | has a * before its end
            subscribe('mail', '{}')             | types must list 1 to 1000 types
            subscribe('mail', NULL)             | types must list
            unsubscribe('mail', '{NULL}')       | each of the types must have 1 to 1000 characters
            subscribe('nobody', '{a}')          | queue 'nobody' does not exist
            publish(NULL, 'k', '{}')            | type must have 1 to 1000 characters
            publish('unknown', NULL, '{}')      | needs a key
            cancel('mail', 't', NULL)           | needs a key
            """)
    void badInputIsRefusedWithItsCause(String call, String message) {
        assertThatThrownBy(() -> DB.run("SELECT rowpost." + call)).hasMessageContaining(message);
    }
}
