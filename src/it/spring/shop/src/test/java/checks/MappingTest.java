package checks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.rowpost.api.Event;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Op;
import dev.rowpost.spring.Change;
import dev.rowpost.spring.Outbox;
import dev.rowpost.spring.RowpostListener;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.SenderContext;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.jdbc.core.JdbcTemplate;

/** How events become arguments. */
@Timeout(60)
class MappingTest {
    private static final AtomicBoolean LOADED = new AtomicBoolean();

    static class Named {
        static {
            LOADED.set(true);
        }
    }

    record Line(int quantity) {}

    record Basket(
            List<Line> lines,
            Class<?> kind,
            Map<Class<?>, String> byKind,
            @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object extra) {}

    record Details(String giftNote) {}

    record Item(
            long id,
            BigDecimal unitPrice,
            Instant soldAt,
            boolean inStock,
            String line1,
            List<String> tagList,
            Details moreDetails) {}

    static class Listeners {
        final List<Object> received = new ArrayList<>();

        @RowpostListener(queue = "q", type = "basket")
        void basket(Basket basket, Event event) {
            received.add(basket.lines());
            received.add(event.context());
        }

        @RowpostListener(queue = "q", table = "public.items")
        void item(Change<Item> change) {
            received.add(change);
        }
    }

    private final Database database = Database.migrated();

    @Test
    void columnsGoToARecordsFields() {
        database.run("""
        CREATE TABLE items (id bigint PRIMARY KEY, unit_price numeric, sold_at timestamptz, in_stock boolean,
            line_1 text, tag_list text[], more_details jsonb, unmapped text);
        SELECT rowpost.capture('q', 'items');
        INSERT INTO items VALUES (9007199254740993, 0.10000000000000000000010, '2026-01-02 03:04:05Z', true,
            '"価格" }', '{a,b}', '{"giftNote": "hi"}', NULL);
        DELETE FROM items""");
        Item item = new Item(
                9007199254740993L,
                new BigDecimal("0.10000000000000000000010"),
                Instant.parse("2026-01-02T03:04:05Z"),
                true,
                "\"価格\" }",
                List.of("a", "b"),
                new Details("hi"));

        Apps.stepped(database, Listeners.class).run(app -> {
            assertThat(Apps.drain(app)).isEqualTo(2);
            assertThat(app.getBean(Listeners.class).received)
                    .containsExactly(new Change<>(Op.INSERT, null, item), new Change<>(Op.DELETE, item, null));
        });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        basket | {"lines": [{"quantity": "hunter2"}]}              | field lines.0.quantity can't be mapped
        basket | {"kind": "checks.MappingTest$Named"}              | field kind can't
        basket | {"byKind": {"checks.MappingTest$Named": ""}}      | field byKind can't
        basket | {"extra": {"@class": "checks.MappingTest$Named"}} | field extra can't
        """)
    void anEventThatCannotBeMappedFailsWithTheReason(String type, String payload, String reason) {
        database.run("SELECT rowpost.emit('q', '" + type + "', 'k', '" + payload + "')");

        Apps.stepped(database, Listeners.class)
                .run(app -> assertThatThrownBy(() -> Apps.drain(app)).isInstanceOf(EventRejectedException.class));

        assertThat(database.text("SELECT status || ': ' || last_error FROM rowpost.events"))
                .startsWith("failed: " + reason)
                .doesNotContain("hunter2");
        assertThat(LOADED).isFalse();
    }

    @Test
    void theApplicationsMapperWritesPayloads() {
        Apps.stepped(database)
                .withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
                .run(app -> Apps.transaction(app)
                        .execute(status -> app.getBean(Outbox.class).emit("q", "gift", 7, new Details("hi"))));

        assertThat(database.text("SELECT after FROM rowpost.events")).isEqualTo("{\"gift_note\": \"hi\"}");
    }

    @Test
    void theTraceJoinsTheApplicationsContextForOneEvent() {
        ObservationRegistry observations = ObservationRegistry.create();
        observations.observationConfig().observationHandler(new ObservationHandler<SenderContext<Object>>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return context instanceof SenderContext;
            }

            @Override
            public void onStart(SenderContext<Object> context) {
                context.getSetter().set(context.getCarrier(), "b3", "trace");
            }
        });
        Apps.stepped(database, Listeners.class)
                .withBean(ObservationRegistry.class, () -> observations)
                .run(app -> {
                    JdbcTemplate jdbc = app.getBean(JdbcTemplate.class);
                    Apps.transaction(app).executeWithoutResult(status -> {
                        jdbc.execute("SET LOCAL rowpost.context = '{\"actor\": 1.50}'");
                        app.getBean(Outbox.class).emit("q", "basket", 1, Map.of("lines", List.of(new Line(2))));
                        assertThat(jdbc.queryForObject("SHOW rowpost.context", String.class))
                                .isEqualTo("{\"actor\": 1.50}");
                    });
                    Apps.drain(app);
                    assertThat(app.getBean(Listeners.class).received)
                            .containsExactly(List.of(new Line(2)), "{\"actor\":1.50,\"b3\":\"trace\"}");
                });
    }
}
