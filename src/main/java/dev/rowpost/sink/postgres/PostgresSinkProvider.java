package dev.rowpost.sink.postgres;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import dev.rowpost.postgres.PostgresUrl;
import dev.rowpost.sink.TableMap;

/** Makes sinks of type {@code postgres}. */
public final class PostgresSinkProvider implements SinkProvider {
    @Override
    public String type() {
        return "postgres";
    }

    @Override
    public Sink create(Options options) {
        String place = options.invalid("url", "").getMessage();
        PostgresUrl url = PostgresUrl.parse(String.valueOf(place).strip(), options.requiredText("url"));
        TableMap tables = new TableMap(options);
        return new PostgresSink(
                url,
                new Bindings(
                        tables,
                        new SchemaChanger(url),
                        options.flag("create_tables").orElse(false)),
                options.flag("replica_role").orElse(false));
    }
}
