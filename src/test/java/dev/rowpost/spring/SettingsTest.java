package dev.rowpost.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;

class SettingsTest {
    @Test
    void rowpostsKeysMayHaveHyphensAndTheUsersNamesStayAsTheyAre() {
        Settings settings = new Settings(new Binder(new MapConfigurationPropertySource(Map.of(
                "rowpost.queues.q.retry.max-attempts", "5",
                "rowpost.queues.q.sink.tables.public.order-lines", "public.lines",
                "rowpost.queues.q.sink.management.ca-file", "ca.pem",
                "rowpost.queues.q.sink.management.headers.x-site", "north"))));

        assertThat(settings.queues().get("q"))
                .isEqualTo(Map.of(
                        "retry", Map.of("max_attempts", "5"),
                        "sink",
                                Map.of(
                                        "tables", Map.of("public.order-lines", "public.lines"),
                                        "management",
                                                Map.of("ca_file", "ca.pem", "headers", Map.of("x-site", "north")))));
    }

    @Test
    void theLimitOnTargetConnectionsIsChecked() {
        assertThat(withTargetConnections("7").targetConnections()).hasValue(7);
        assertThatThrownBy(withTargetConnections("0")::targetConnections)
                .hasMessage("rowpost.target-connections must be from 1 to 10000");
    }

    private static Settings withTargetConnections(String value) {
        return new Settings(
                new Binder(new MapConfigurationPropertySource(Map.of("rowpost.target-connections", value))));
    }
}
