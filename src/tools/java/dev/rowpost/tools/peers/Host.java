package dev.rowpost.tools.peers;

import dev.rowpost.tools.Child;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionTimeoutException;

/** Where a server runs. Its ports and data outlive a kill. */
interface Host extends AutoCloseable {
    /** Does nothing if the server runs already. */
    void start();

    /** Ends the server as a crash would. */
    void kill();

    /** Suspends or continues the server. Its connections stay open meanwhile, and silent. */
    void freeze(boolean frozen);

    boolean isRunning();

    /** What the server has printed. */
    String log();

    @Override
    void close();

    /** Starts the server, and waits until the probe returns true. */
    default void startAndAwait(Callable<Boolean> probe) {
        start();
        try {
            Awaitility.await()
                    .atMost(Duration.ofMinutes(3))
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(200))
                    .ignoreExceptions()
                    .until(() -> !isRunning() || probe.call());
        } catch (ConditionTimeoutException e) {
            throw new IllegalStateException("The server didn't get ready:\n" + log(), e);
        }
        if (!isRunning()) {
            throw new IllegalStateException("The server ended:\n" + log());
        }
    }

    static boolean dockerIsWanted() {
        return Boolean.getBoolean("rowpost.docker");
    }

    static int freePort() {
        return Child.freePort();
    }
}
