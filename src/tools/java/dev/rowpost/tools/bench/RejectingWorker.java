package dev.rowpost.tools.bench;

import dev.rowpost.Rowpost;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Wait;
import java.io.File;
import java.time.Duration;
import java.util.List;

/** A process that rejects the events of queue {@code q}, through the Java API of the jar that is measured. */
public final class RejectingWorker {
    private RejectingWorker() {}

    /** Returns once this many events are failed or held. */
    static void run(Build build, Database database, int events) {
        List<String> command = List.of(
                Child.JAVA,
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                "-cp",
                build.jar().path() + File.pathSeparator + System.getProperty("java.class.path"),
                RejectingWorker.class.getName(),
                String.valueOf(database.port()),
                database.name(),
                String.valueOf(events));
        build.bench()
                .scratch()
                .launch(command, build.bench().scratch().path("rejecting.log"))
                .succeed();
    }

    public static void main(String[] arguments) {
        Database database = new Database(Integer.parseInt(arguments[0]), arguments[1]);
        Rowpost worker = Rowpost.builder(database.dataSource())
                .handle("q", event -> {
                    throw new EventRejectedException("the benchmark rejects " + event.keyText());
                })
                .start();
        try (worker) {
            Wait.until(
                    "all are parked",
                    Duration.ofMinutes(5),
                    () -> database.number("SELECT failed + held FROM rowpost.queues") == Long.parseLong(arguments[2]));
        }
    }
}
