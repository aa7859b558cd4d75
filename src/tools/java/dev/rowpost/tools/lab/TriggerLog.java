package dev.rowpost.tools.lab;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The home-made outbox: a trigger logs each change, and the job reads the log after the last id that it saw. */
final class TriggerLog implements Job {
    private final Stage stage;

    TriggerLog(Stage stage) {
        this.stage = stage;
        stage.job.run("""
                CREATE TABLE log (id bigint GENERATED ALWAYS AS IDENTITY, product bigint, price integer);
                CREATE FUNCTION log() RETURNS trigger LANGUAGE plpgsql AS
                    'BEGIN INSERT INTO log (product, price) VALUES (coalesce(NEW.id, OLD.id), NEW.price); RETURN NULL; END';
                CREATE TRIGGER log AFTER INSERT OR UPDATE OR DELETE ON products FOR EACH ROW EXECUTE FUNCTION log()""");
    }

    @Override
    public void run() {
        long last = stage.job.session().number("SELECT id FROM checkpoint");
        List<List<@Nullable String>> entries =
                stage.job.run("SELECT product, price, id FROM log WHERE id > " + last + " ORDER BY id");
        stage.copy.write(entries);
        if (!entries.isEmpty()) {
            stage.job.run("UPDATE checkpoint SET id = "
                    + entries.get(entries.size() - 1).get(2));
        }
    }
}
