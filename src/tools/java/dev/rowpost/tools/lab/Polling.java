package dev.rowpost.tools.lab;

import static dev.rowpost.tools.lab.Job.PAGE;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The jobs that query the table itself. Each method is one run, and keeps its place in the table {@code checkpoint}. */
record Polling(Actor job, Copy copy) {
    private static final String SELECT = "SELECT id, price, updated_at FROM products WHERE ";

    void sinceNewestSeen() {
        saveNewest(copyWhere("updated_at > " + last() + " ORDER BY updated_at, id"));
    }

    void sinceRunStart() {
        String start = job.text("SELECT lab_time(now())");
        copyWhere("updated_at > " + last() + " ORDER BY updated_at, id");
        job.run("UPDATE checkpoint SET at = '" + start + "'");
    }

    void sinceRunEnd() {
        copyWhere("updated_at > " + last() + " ORDER BY updated_at, id");
        job.run("UPDATE checkpoint SET at = lab_time(now())");
    }

    void byId() {
        saveNewest(copyWhere("id > " + lastId() + " ORDER BY id"));
    }

    void byOffset() {
        String changed = "updated_at > " + last() + " ORDER BY updated_at, id LIMIT " + PAGE + " OFFSET ";
        List<List<@Nullable String>> newest = List.of();
        for (int offset = 0; ; offset += PAGE) {
            List<List<@Nullable String>> page = copyWhere(changed + offset);
            newest = page.isEmpty() ? newest : page;
            if (page.size() < PAGE) {
                saveNewest(newest);
                return;
            }
        }
    }

    void byTime(String operator) {
        while (true) {
            String from = last();
            List<List<@Nullable String>> page =
                    copyWhere("updated_at " + operator + " " + from + " ORDER BY updated_at, id LIMIT " + PAGE);
            saveNewest(page);
            if (page.size() < PAGE) {
                return;
            }
            if (last().equals(from)) {
                throw new Job.Stuck();
            }
        }
    }

    void byKeyset(boolean saveFirst) {
        List<List<@Nullable String>> page;
        do {
            page = job.run(SELECT
                    + "(updated_at, id) > (%s, %s) ORDER BY updated_at, id LIMIT %d".formatted(last(), lastId(), PAGE));
            if (saveFirst) {
                saveNewest(page);
                copy.write(page);
            } else {
                copy.write(page);
                saveNewest(page);
            }
        } while (page.size() == PAGE);
    }

    void withOverlap() {
        saveNewest(copyWhere("updated_at > timestamptz " + last() + " - interval '5 minutes' ORDER BY updated_at, id"));
    }

    /** No open transaction can stamp a row before its own start, so everything before the oldest start is final. */
    void untilOldestTransaction() {
        String horizon = job.text("""
                SELECT lab_time(min(xact_start)) FROM pg_stat_activity
                WHERE datname = current_database() AND backend_type = 'client backend'""");
        copyWhere("updated_at >= " + last() + " AND updated_at < '" + horizon + "' ORDER BY updated_at, id");
        job.run("UPDATE checkpoint SET at = '" + horizon + "'");
    }

    private List<List<@Nullable String>> copyWhere(String condition) {
        List<List<@Nullable String>> rows = job.run(SELECT + condition);
        copy.write(rows);
        return rows;
    }

    private void saveNewest(List<List<@Nullable String>> rows) {
        if (!rows.isEmpty()) {
            List<@Nullable String> newest = rows.get(rows.size() - 1);
            job.run("UPDATE checkpoint SET at = '" + newest.get(2) + "', id = " + newest.get(0));
        }
    }

    private String last() {
        return job.session().text("SELECT quote_literal(at) FROM checkpoint");
    }

    private String lastId() {
        return job.session().text("SELECT id FROM checkpoint");
    }
}
