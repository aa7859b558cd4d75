package dev.rowpost.schema;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.api.Sink;
import dev.rowpost.sink.Receiver;
import dev.rowpost.testing.TestDatabase;
import dev.rowpost.testing.Workers;
import dev.rowpost.tools.Database;
import java.util.List;
import java.util.Map;

/** The part of {@link Version3State} with a failing and a disabled endpoint, an event of each, and a remembered column. */
final class EndpointState {
    private static final Map<String, ?> ROUTED = Map.of("transform", Map.of("route", "(.after // .before).owner"));

    private EndpointState() {}

    static void fill(Database db) {
        db.run("""
        CREATE TABLE ticket (id int PRIMARY KEY, owner text);
        CREATE VIEW ticket_doc AS TABLE ticket;
        SELECT rowpost.create_queue('hooks', lanes => 2, keep_processed => '100 years');
        SELECT rowpost.capture_view('hooks', 'ticket_doc', '{id}', remember => '{owner}');
        INSERT INTO ticket VALUES (1, 'ann'), (2, 'ben'), (3, 'nobody')""");
        try (Receiver receiver = Receiver.start()) {
            receiver.answer(request -> Receiver.Reply.of(503, ""));
            db.run("""
            SELECT rowpost.set_endpoint('hooks', route, '%s', 'b25seS1pbi10aGUtdGVzdHMtZHVtcA==', '{ticket_doc}', '{"X-Kept": "yes"}')
            FROM unnest('{ann,ben}'::text[]) route;
            SELECT rowpost.rotate_endpoint_secret('hooks', 'ann'), rowpost.disable_endpoint('hooks', 'ben')""".formatted(receiver.url()));
            try (var worker = Workers.open(db.dataSource(), "hooks", sink(), ROUTED)) {
                worker.drain();
            }
        }
    }

    static void assertGoesOn(TestDatabase db) {
        assertThat(db.lines("SELECT route, state, waiting FROM rowpost.endpoints ORDER BY route"))
                .containsExactly("ann|failing|1", "ben|disabled|1");
        Receiver receiver = db.closeLater(Receiver.start());
        String move =
                "SELECT rowpost.set_endpoint('hooks', route, ? || route, NULL, NULL, headers) FROM rowpost._endpoint";
        db.run(move, receiver.url() + "/")
                .run("SELECT rowpost.enable_endpoint('hooks', 'ben'); DELETE FROM ticket WHERE id = 1");
        Workers.open(db, "hooks", sink(), ROUTED).drain();

        assertThat(receiver.requests())
                .map(request -> request.target() + " " + request.headers().getFirst("X-Kept"))
                .containsExactlyInAnyOrder("/ann yes", "/ann yes", "/ben yes");
        assertThat(db.lines("SELECT route FROM rowpost.events WHERE queue = 'hooks' AND status = 'skipped'"))
                .containsExactly("nobody");
    }

    private static Sink sink() {
        return Workers.sink(Map.of("type", "webhook", "endpoints", true, "allow_addresses", List.of("127.0.0.1")));
    }
}
