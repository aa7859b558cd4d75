package dev.rowpost.tools.crash;

import dev.rowpost.tools.Session;
import java.util.ArrayList;
import java.util.List;

/** A control that must fail: it reads a trigger-fed log of {@code orders} by {@code id > :last}, and meets no fault. */
final class IdReader {
    static final String SCHEMA = """
            CREATE TABLE log (id bigserial PRIMARY KEY, op text, key bigint, version bigint);
            CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS $$
            BEGIN
                IF TG_OP = 'DELETE' OR OLD.id <> NEW.id THEN
                    INSERT INTO log (op, key, version) VALUES ('d', OLD.id, OLD.version);
                END IF;
                IF TG_OP <> 'DELETE' THEN
                    INSERT INTO log (op, key, version) VALUES ('u', NEW.id, NEW.version);
                END IF;
                RETURN NULL;
            END $$;
            CREATE TRIGGER log AFTER INSERT OR UPDATE OR DELETE ON orders FOR EACH ROW EXECUTE FUNCTION log()""";

    private final List<Delivery> history = new ArrayList<>();
    private long last;

    synchronized void poll(Session session) {
        for (String line : session.lines("SELECT id, op, key, version FROM log WHERE id > ? ORDER BY id", last)) {
            Delivery entry = Delivery.ofColumns(line);
            history.add(entry);
            last = Long.parseLong(entry.id());
        }
    }

    synchronized List<Delivery> history() {
        return List.copyOf(history);
    }
}
