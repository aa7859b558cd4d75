package dev.rowpost.tools.lab;

import dev.rowpost.tools.Session;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A session whose statements go into the timeline. Values are spliced in, so that the timeline shows them. */
record Actor(String name, Session session, List<String> timeline) {
    List<List<@Nullable String>> run(String sql) {
        note(sql);
        return session.rows(sql);
    }

    String text(String sql) {
        note(sql);
        return session.text(sql);
    }

    void note(String text) {
        timeline.add("%-4s %s".formatted(name, text.strip().replace("\n", "\n     ")));
    }
}
