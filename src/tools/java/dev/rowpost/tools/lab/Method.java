package dev.rowpost.tools.lab;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A way to keep a copy.
 *
 * @param clock the function that writers take {@code updated_at} from
 */
record Method(String name, String description, String clock, Function<Stage, Job> job) {
    static final List<Method> ALL = List.of(
            polled("now", "updated_at > :last, stamped by now()", Polling::sinceNewestSeen),
            new Method(
                    "statement",
                    "the same, by statement_timestamp()",
                    "statement_timestamp()",
                    jobOf(Polling::sinceNewestSeen)),
            new Method("clock", "the same, by clock_timestamp()", "clock_timestamp()", jobOf(Polling::sinceNewestSeen)),
            polled("run-start", ":last is the time before the run", Polling::sinceRunStart),
            polled("run-end", ":last is the time after the run", Polling::sinceRunEnd),
            polled("id", "id > :last", Polling::byId),
            new Method("log-id", "a trigger-fed log, read by id > :last", "now()", TriggerLog::new),
            polled("offset", "pages by OFFSET", Polling::byOffset),
            polled("cursor-gt", "pages by updated_at > :last", polling -> polling.byTime(">")),
            polled("cursor-ge", "pages by updated_at >= :last", polling -> polling.byTime(">=")),
            polled("keyset-early", "(updated_at, id), saved before the page", polling -> polling.byKeyset(true)),
            polled("keyset", "(updated_at, id), saved after the page", polling -> polling.byKeyset(false)),
            polled("overlap", ":last less 5 minutes, with upserts", Polling::withOverlap),
            polled("oldest-tx", "up to the oldest open transaction's start", Polling::untilOldestTransaction),
            new Method("logical", "logical decoding", "now()", LogicalDecoding::new),
            new Method("rowpost", "Rowpost", "now()", RowpostJob::new));

    private static Method polled(String name, String description, Consumer<Polling> run) {
        return new Method(name, description, "now()", jobOf(run));
    }

    private static Function<Stage, Job> jobOf(Consumer<Polling> run) {
        return stage -> () -> run.accept(new Polling(stage.job, stage.copy));
    }
}
