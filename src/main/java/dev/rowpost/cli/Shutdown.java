package dev.rowpost.cli;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Lets a command stop cleanly, and with its own exit code, after SIGTERM or Ctrl-C, and handle SIGHUP. */
final class Shutdown {
    private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
    private volatile @Nullable Runnable action;
    private volatile @Nullable Runnable hangupAction;
    private boolean installed;

    /** Sets what makes the running command return. Without it, the signal ends the process at once. */
    void onSignal(Runnable stop) {
        action = stop;
    }

    /** Asks the running command to return. False if it has no way to. */
    boolean request() {
        Runnable stop = action;
        if (stop != null) {
            stop.run();
        }
        return stop != null;
    }

    /** Sets what SIGHUP does. Without it, that signal is like SIGTERM. */
    void onHangup(Runnable reload) {
        hangupAction = reload;
        if (installed) {
            Hangup.handle(this::hangUp);
        }
    }

    /** Does what SIGHUP does. */
    void hangUp() {
        Runnable reload = hangupAction;
        if (reload != null) {
            reload.run();
        }
    }

    /** Ties this to the process's signals. */
    void install() {
        installed = true;
        Runtime.getRuntime().addShutdownHook(new Thread(this::signalled, "shutdown"));
    }

    /** Ends the process. */
    void exit(int code) {
        exitCode.complete(code);
        System.exit(code);
    }

    /** Only halting can replace the 143 that the JVM has chosen by now. */
    private void signalled() {
        if (!exitCode.isDone() && request()) {
            Runtime.getRuntime().halt(exitCode.join());
        }
    }
}
