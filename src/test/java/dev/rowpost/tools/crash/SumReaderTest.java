package dev.rowpost.tools.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.rowpost.testing.TestDatabase;
import dev.rowpost.tools.Session;
import dev.rowpost.tools.crash.Verdict.Breach;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SumReaderTest {
    @AutoClose
    final TestDatabase database = TestDatabase.empty().run(Bank.TABLES);

    private final Session session = database.session();
    private final Verdict writes = new Verdict();
    private final TransferWriter writer = new TransferWriter(new Random(1), new Tally(), writes);
    private final SumReader reader = new SumReader();

    @Test
    void passesWholeTransfersOfEachKind() {
        writer.late(session);
        for (int i = 0; i < 2 * SumReader.MIN_READS; i++) {
            writer.small(session);
            reader.read(session);
        }
        // The writer rolls some back, and tries again at the next call.
        for (int i = 0; i < 5; i++) {
            writer.large(session);
            reader.read(session);
        }

        assertThat(reader.finish().lines()).isEmpty();
        assertThat(writes.lines()).isEmpty();
        assertThat(session.number("SELECT count(*) FROM bank.savings")).isGreaterThan(10_000);
    }

    @Test
    void catchesTheControlWhichLeavesTheCopyAsItWas() {
        assertThat(Controls.halfTransfer(session).breaches()).contains(Breach.PART_OF_TRANSACTION);
        assertThat(session.lines("TABLE bank.checking")).isEmpty();
    }

    @Test
    void refusesARunInWhichTheCopyNeverChanged() {
        session.run("INSERT INTO bank.checking VALUES (1, -5); INSERT INTO bank.savings VALUES (1, 5)");
        for (int i = 0; i < SumReader.MIN_READS; i++) {
            reader.read(session);
        }

        assertThat(reader.finish().breaches()).containsExactly(Breach.TOO_FEW_READS);
    }

    @Test
    void refusesARunInWhichFewReadsSawRows() {
        for (int i = 0; i < SumReader.MIN_READS; i++) {
            reader.read(session);
        }
        for (int i = 0; i < 3 * SumReader.MIN_STATES; i++) {
            writer.small(session);
            reader.read(session);
        }

        assertThat(reader.finish().breaches()).containsExactly(Breach.TOO_FEW_READS);
    }
}
