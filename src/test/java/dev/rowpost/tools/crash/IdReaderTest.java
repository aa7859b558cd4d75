package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class IdReaderTest {
    @AutoClose
    final TestDatabase database = TestDatabase.empty().run(Schema.SOURCE).run(IdReader.SCHEMA);

    private final IdReader reader = new IdReader();

    @Test
    void passesUntilATransactionCommitsLate() {
        Session late = database.session();
        Session prompt = database.session();
        Writer.upsert(prompt, "orders", 1, 3);
        assertThat(pollAndCheck(prompt)).isEmpty();

        Writer.upsert(late.run("BEGIN"), "orders", 1, 1);
        Writer.upsert(prompt, "orders", 2, 1);
        assertThat(pollAndCheck(prompt)).isEmpty();
        late.run("COMMIT");

        assertThat(pollAndCheck(prompt)).containsExactly(Breach.MISSING);
    }

    private Set<Breach> pollAndCheck(Session session) {
        reader.poll(session);
        return Checker.stream(Schema.ledger(database.session(), "orders"), reader.history())
                .breaches();
    }
}
