package dev.rowpost.queue;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jooq.Query;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;

/**
 * The text of a jOOQ query that every claim runs. Rendering costs more than the work of a small claim, so it is done
 * once. The query's constants must be inlined, and its variables made with {@link Sql#parameter}.
 *
 * @param parameters for each placeholder, the name of its parameter
 */
record RenderedQuery(String sql, List<Object> parameters) {
    private static final DSLContext RENDERER = DSL.using(SQLDialect.POSTGRES);
    private static final Map<List<Object>, RenderedQuery> CACHE = new ConcurrentHashMap<>();

    /** The key must name the query and all that its text depends on. */
    static RenderedQuery once(Supplier<Query> builder, Object... key) {
        return CACHE.computeIfAbsent(List.of(key), absent -> {
            Query query = builder.get();
            return new RenderedQuery(RENDERER.render(query), RENDERER.extractBindValues(query));
        });
    }

    static RenderedQuery plain(String sql) {
        return new RenderedQuery(sql, List.of());
    }

    /** The text with its values written in, for COPY, which takes no bind values. They must not hold a user's text. */
    String inlined(Map<String, ?> values) {
        String[] parts = sql.split("\\?", -1);
        StringBuilder text = new StringBuilder(parts[0]);
        for (int i = 0; i < parameters.size(); i++) {
            text.append('\'').append(values.get(parameters.get(i))).append('\'').append(parts[i + 1]);
        }
        return text.toString();
    }
}
