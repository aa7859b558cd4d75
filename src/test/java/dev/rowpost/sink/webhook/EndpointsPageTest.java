package dev.rowpost.sink.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.sink.Receiver.Reply;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.TestServer;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Session;
import dev.rowpost.worker.SteppedWorker;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What docs/endpoints.md says of the SQL functions, access and options. */
class EndpointsPageTest {
    @AutoClose
    private static final TestDatabase DB = TestDatabase.migrated().run("SELECT rowpost.create_queue('q')");

    private static Session as(String level, String queue) {
        return DB.session(role(level, queue));
    }

    private static String role(String level, String queue) {
        String role = TestServer.get().createRole(level);
        DB.run("SELECT rowpost.grant_access(?, ?, ?)", role, level, queue);
        return role;
    }

    @Test
    void anApplicationShowsACustomerTheirDeliveriesAndResendsSome() throws IOException {
        List<String> blocks = Pattern.compile("(?s)```sql\n(.*?)```")
                .matcher(Files.readString(Path.of("docs/endpoints.md")))
                .results()
                .map(block -> block.group(1))
                .toList();
        Receiver receiver = DB.closeLater(Receiver.start());
        receiver.answer(request -> request.body().contains("refund") ? Reply.of(422, "no such order") : Reply.OK);
        DB.run(blocks.get(0).replace("https://acme.example", receiver.url())).run("""
                SELECT rowpost.emit('hooks', 'order.refund', 'acme/order/18', '{"customer": "acme"}');
                SELECT rowpost.emit('hooks', 'order.refund', 'other/order/1', '{"customer": "other"}')""");
        Session application =
                as("operator", "hooks").run("SELECT rowpost.set_endpoint('hooks', 'other', ?)", receiver.url());
        Sink sink = new EndpointWebhook(new Options("", Map.of("allow_addresses", "127.0.0.1")), Customers.LOOPBACK);
        SteppedWorker worker = DB.closeLater(Workers.open(
                DB.dataSource(role("worker", "hooks")),
                "hooks",
                sink,
                Map.of("transform", Map.of("route", ".payload.customer"))));
        worker.drain();

        String[] show = blocks.get(1).split(";", -1);
        assertThat(application.text(show[0])).matches("(active|failing)\\|1\\|.*");
        assertThat(application.lines(show[1]))
                .satisfiesExactly(
                        failed -> assertThat(failed)
                                .startsWith("2|order.refund|failed|")
                                .endsWith("|HTTP 422: no such order"),
                        paid -> assertThat(paid).startsWith("1|order.paid|processed|"));
        assertThat(application.lines(blocks.get(3))).anyMatch(line -> line.startsWith("other|failing|1|"));
        assertThat(
                        application.text(
                                "SELECT rowpost.requeue('hooks', '{2}', 'other'), rowpost.replay('hooks', ids => '{1}', route => 'other')"))
                .isEqualTo("0|0");

        receiver.answer(request -> Reply.OK);
        application.run(blocks.get(2));
        worker.drain();
        assertThat(application.lines("SELECT id, route, status FROM rowpost.events ORDER BY id"))
                .containsExactly("1|acme|processed", "1|acme|processed", "2|acme|processed", "3|other|failed");
        assertThat(application.text(
                        "SELECT rowpost.requeue('hooks', route => 'acme'), rowpost.requeue('hooks', route => 'other')"))
                .isEqualTo("0|1");
    }

    @Test
    void requeueWithNoRouteStillMeansWhatItDid() {
        assertThat(DB.text("""
                SELECT rowpost.requeue('q'), rowpost.requeue('q'::varchar), rowpost.requeue('q'::name), rowpost.requeue(queue => 'q'),
                    rowpost.requeue('q', '{}'), rowpost.requeue('q', NULL), rowpost.requeue('q'::varchar, ids => '{}'::int[])""")).isEqualTo("0|0|0|0|0|0|0");
        assertThatThrownBy(() -> DB.run("SELECT rowpost.requeue('q', route => NULL)"))
                .hasMessageContaining("route is NULL");
    }

    @Test
    void whatIsLeftOutStaysButHeadersDoNotFollowToAnotherServer() {
        DB.run("SELECT rowpost.set_endpoint('q', 'cy', 'https://cy.test/in', headers => '{\"A\": \"token\"}')")
                .run("SELECT rowpost.set_endpoint('q', 'cy', types => '{a}')");

        assertThatThrownBy(() -> DB.run("SELECT rowpost.set_endpoint('q', 'cy', 'https://cy.test.other.test/in')"))
                .hasMessageContaining("the headers must be given again");
        assertThat(DB.text("SELECT url, types FROM rowpost.endpoints WHERE route = 'cy'"))
                .isEqualTo("https://cy.test/in|{a}");
    }

    @Test
    void onlyTheQueuesWorkerCanReadASecret() {
        DB.run("SELECT rowpost.create_queue('another')");
        Session operator = as("operator", "q");
        String secret = operator.text(
                "SELECT rowpost.set_endpoint('q', 'ann', 'https://ann.test', headers => '{\"A\": \"hush\"}')");
        String read = "SELECT e::text FROM rowpost._endpoints_of('q', ARRAY['ann'::bytea]) e";

        assertThat(secret).matches("whsec_[A-Za-z0-9+/]{43}=");
        assertThat(as("worker", "q").text(read)).contains(secret, "hush");
        assertThat(List.of(
                        operator.text(read),
                        operator.text("SELECT e::text FROM rowpost.endpoints e WHERE route = 'ann'"),
                        operator.text("SELECT rowpost.set_endpoint('q', 'ann', 'https://ann.test/new')")))
                .allSatisfy(shown -> assertThat(shown).doesNotContain(secret, "hush"));
        Session ofAnother = as("admin", "another");
        assertThat(ofAnother.lines("TABLE rowpost.endpoints")).isEmpty();
        for (Session other : List.of(ofAnother, as("worker", "another"), as("monitor", "q"))) {
            for (String sql :
                    List.of(read, "TABLE rowpost._endpoint", "SELECT rowpost.rotate_endpoint_secret('q', 'ann')")) {
                assertThatThrownBy(() -> other.run(sql)).hasMessageContaining("permission denied");
            }
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            'ftp://a.test/hush'                                           | must start with http:// or https://
            NULL                                                          | a new endpoint needs a url
            'https://a.test/hush' + repeat('x', 1982)                     | 2001 characters, and the limit is 2000
            'https://a.test/hush' + chr(10)                               | a control character
            'https://ann:hush@a.test/'                                    | a user or a password
            'https:///hush'                                               | no valid host
            'https://[1:2:3]/hush'                                        | no valid host
            'https://a.test:65536/hush'                                   | a port outside
            'https://a.test/hush#top'                                     | percent-encode it
            'https://a.test/hush%2'                                       | percent-encode it
            'https://a.test', secret => 'hush'                            | 16 to 256 bytes in base64
            'https://a.test', secret => 'hush hush hush hush hush hush'   | 16 to 256 bytes in base64
            'https://a.test', types => '{a*b}'                            | a * before its end
            'https://a.test', types => '{{a},{b}}'                        | a flat list
            'https://a.test', headers => '["hush"]'                       | must be a JSON object
            'https://a.test', headers => '{"A": "hush\\r\\nB: c"}'      | header A has a line break
            'https://a.test', headers => '{"A: hush": "b"}'               | a header's name
            'https://a.test', headers => '{"Webhook-ID": "hush"}'         | is set by Rowpost
            'https://a.test', headers => '{"a": "hush", "A": "b"}'        | is given twice
            'https://a.test', headers => '{"A": null}'                    | must be a string
            """)
    void badInputIsRefusedWithItsCauseAndIsNotQuoted(String arguments, String cause) {
        Session.Failure refusal = catchThrowableOfType(
                Session.Failure.class,
                () -> DB.run("SELECT rowpost.set_endpoint('q', 'bad', " + arguments.replace(" + ", " || ") + ")"));

        assertThat(refusal).hasMessageContaining(cause).hasMessageNotContaining("hush");
        assertThat(refusal.sqlState()).isEqualTo("22023");
    }

    @Test
    void aWorkerCanParseEachUrlThatIsAccepted() {
        List<String> accepted = IntStream.rangeClosed(1, 127)
                .mapToObj(Character::toString)
                .flatMap(
                        sign -> List.of(
                                "http://a.test/" + sign,
                                "HTTPS://[2001:db8::1]:8443?a=" + sign,
                                "http://a" + sign + "b")
                                .stream())
                .filter(url -> catchThrowableOfType(
                                Session.Failure.class, () -> DB.run("SELECT rowpost._check_endpoint_url(?)", url))
                        == null)
                .toList();

        assertThat(accepted)
                .contains("http://a.test/~", "HTTPS://[2001:db8::1]:8443?a=@", "http://a_b")
                .allSatisfy(url -> assertThat(URI.create(url).getRawAuthority()).isNotEmpty());
    }

    @ParameterizedTest
    @CsvSource({
        "true, url, http://127.0.0.1/, sink.url can't be combined with endpoints",
        "true, secret, c2VjcmV0, sink.secret can't be combined with endpoints",
        "true, allow_addresses, 10.1.2.3/16, sink.allow_addresses must list addresses",
        "false, give_up_after, 1h, sink.give_up_after has an effect only with endpoints"
    })
    void optionsThatDoNotFitAreRefused(boolean endpoints, String option, String value, String message) {
        assertThatThrownBy(() -> Workers.sink(Map.of("type", "webhook", "endpoints", endpoints, option, value)))
                .hasMessageStartingWith(message);
    }
}
