package dev.rowpost.sink.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.Receiver;
import dev.rowpost.tools.peers.OldClickHouseServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the HTTP interface can answer: from a script, and from a real but old server. */
class ServerRepliesTest {
    private static final Duration LIMIT = Duration.ofMinutes(1);

    private static Server connect(Map<String, ?> options) {
        return new Server(new Options("sink", options), LIMIT);
    }

    private static Failure insertAnswered(int status, String body) {
        try (Receiver receiver = Receiver.start()) {
            receiver.answer(request -> Receiver.Reply.of(status, body));
            Server server = connect(Map.of("url", receiver.url()));
            try {
                return assertThrows(
                                FailureException.class,
                                () -> server.finishInsert(server.startInsert(
                                        new TableName("shop", "orders"),
                                        List.of("id"),
                                        new BinaryOutput(),
                                        () -> LIMIT)))
                        .failure();
            } finally {
                server.close();
            }
        }
    }

    @Test
    void anErrorAfterA200IsJudgedByItsCodeAndKeepsRowsOutOfItsCause() {
        Failure memory = insertAnswered(200, "\r\n__exception__\r\nabc\r\nCode: 241. DB::Exception: a row's secret");
        assertThat(memory.kind()).isEqualTo(Failure.Kind.OUTAGE);
        assertThat(memory.toString()).contains("memory limit").doesNotContain("secret");

        Failure unknown = insertAnswered(500, "Code: 395. DB::Exception: a row's secret, Code: 241.");
        assertThat(unknown.kind()).isEqualTo(Failure.Kind.RETRY);
        assertThat(unknown.summary()).contains("error 395").doesNotContain("secret");

        assertThat(insertAnswered(200, "<html>Welcome</html>").kind()).isEqualTo(Failure.Kind.OUTAGE);
        assertThat(insertAnswered(503, "").kind()).isEqualTo(Failure.Kind.PROBABLY_OUTAGE);
    }

    @Test
    void aResultThatEndsInAnErrorIsNoResult() {
        try (Receiver receiver = Receiver.start()) {
            Server server = connect(Map.of("url", receiver.url()));
            for (String body : List.of("\1\1aCode: 241. DB::Exception", "\1\1a\1\7b")) {
                receiver.answer(request -> Receiver.Reply.of(200, body));
                assertThatThrownBy(() -> server.texts(List.of("id"), "FROM orders", () -> LIMIT))
                        .isInstanceOf(SinkUnavailableException.class);
            }
            server.close();
        }
    }

    @Test
    void aRealServerChecksTheLoginAndTellsItsVersion() {
        try (OldClickHouseServer old = new OldClickHouseServer()) {
            Map.of("a wrong password", "refuses the login", OldClickHouseServer.PASSWORD, "upgrade it")
                    .forEach((password, words) -> {
                        Server server = connect(Map.of("url", old.url(), "username", "default", "password", password));
                        assertThatThrownBy(server::requireVersion)
                                .isInstanceOf(SinkUnavailableException.class)
                                .hasMessageContaining(words)
                                .hasMessageNotContaining(password);
                        server.close();
                    });
        }
    }
}
