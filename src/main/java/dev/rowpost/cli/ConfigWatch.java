package dev.rowpost.cli;

import dev.rowpost.config.InputFiles;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Decides when a worker reloads: on request, when one of its files has changed, and now and then after a refusal. */
final class ConfigWatch {
    /** What a reload does. */
    interface Listener {
        /** Returns whether the configuration was accepted. In a retry, the files are those that were refused last. */
        boolean reload(InputFiles files, boolean isRetry) throws InterruptedException;
    }

    /** The cause of a refusal may be outside the files, such as a queue that is about to be created. */
    static final int POLLS_PER_RETRY = 15;

    private static final int POLL_SECONDS = 1;

    private final Listener listener;
    private InputFiles tried;
    private InputFiles lastSeen;
    private boolean refused;
    private int pollsSinceTry;

    ConfigWatch(InputFiles inForce, Listener listener) {
        this.listener = listener;
        tried = inForce;
        lastSeen = inForce;
    }

    /** Runs until its thread is interrupted. Each permit asks for a reload. */
    void run(Semaphore requests) throws InterruptedException {
        while (true) {
            if (requests.tryAcquire(POLL_SECONDS, TimeUnit.SECONDS)) {
                requests.drainPermits();
                reload(tried.readAgain(), false);
            } else {
                poll();
            }
        }
    }

    /** A file may be half written, so a change counts only once two polls in a row have found the same. */
    void poll() throws InterruptedException {
        InputFiles now = tried.readAgain();
        boolean settled = now.sameAs(lastSeen);
        lastSeen = now;
        if (now.sameAs(tried)) {
            if (refused && ++pollsSinceTry >= POLLS_PER_RETRY) {
                reload(now, true);
            }
        } else if (settled) {
            reload(now, false);
        }
    }

    private void reload(InputFiles files, boolean isRetry) throws InterruptedException {
        tried = files;
        lastSeen = files;
        pollsSinceTry = 0;
        refused = !listener.reload(files, isRetry);
    }
}
