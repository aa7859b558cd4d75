package dev.rowpost.testing;

import static org.awaitility.Awaitility.await;

import dev.rowpost.tools.Child;
import dev.rowpost.tools.Database;
import dev.rowpost.tools.Scratch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Starts a hot standby of a test's own server. It stops with the scratch folder. */
public final class Standby {
    private Standby() {}

    public static Database start(Scratch scratch, Database primary) throws IOException {
        String data = scratch.path("standby").toString();
        launch(scratch, "pg_basebackup", "-D", data, "-R", "--no-sync", "--checkpoint=fast", "-d", primary.url())
                .succeed();
        Database standby = new Database(Child.freePort(), "postgres");
        Child server = launch(
                scratch,
                "postgres",
                "-D",
                data,
                "-F",
                "-h",
                "127.0.0.1",
                "-p",
                Integer.toString(standby.port()),
                "-k",
                "",
                "--hot_standby_feedback=on");
        scratch.closeLater(server::stop);
        await().ignoreExceptions()
                .until(() -> standby.text("SELECT pg_is_in_recovery()").equals("t"));
        return standby;
    }

    private static Child launch(Scratch scratch, String program, String... arguments) {
        // PostgreSQL refuses to run as root. In a user namespace of its own it is nobody.
        List<String> command = new ArrayList<>(Programs.runAsRoot() ? List.of("unshare", "-U") : List.of());
        command.add(Programs.server().resolve(program).toString());
        command.addAll(List.of(arguments));
        return scratch.launch(command, scratch.path(program + ".log"));
    }
}
