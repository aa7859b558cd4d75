package dev.rowpost.queue;

import static dev.rowpost.queue.jooq.Tables.PENDING;
import static org.jooq.impl.DSL.cast;
import static org.jooq.impl.DSL.field;
import static org.jooq.impl.DSL.function;
import static org.jooq.impl.DSL.name;
import static org.jooq.impl.DSL.select;
import static org.jooq.impl.DSL.val;
import static org.jooq.impl.SQLDataType.TIMESTAMPWITHTIMEZONE;

import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.HexFormat;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DataType;
import org.jooq.Field;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jooq.impl.DefaultDataType;
import org.jooq.util.postgres.PostgresDSL;
import org.jspecify.annotations.Nullable;

/** The parts of PostgreSQL's language that a claim needs and the generated classes lack. */
final class Sql {
    static final DataType<Object> TID = DefaultDataType.getDefaultDataType("tid");

    /** A row's place in its table. It can't change while the row is locked. */
    static final Field<Object> CTID = field(name("ctid"), TID);

    static final Field<Object> TABLEOID = field(name("tableoid"));
    static final Field<Object> XMIN = field(name("xmin"));
    static final Field<Object> XMAX = field(name("xmax"));
    static final Field<OffsetDateTime> NOW = function("statement_timestamp", TIMESTAMPWITHTIMEZONE);

    private Sql() {}

    /** A call of one of Rowpost's SQL functions. */
    static <T> Field<T> call(String function, DataType<T> result, Field<?>... arguments) {
        return DSL.function(name("rowpost", function), result, arguments);
    }

    /** An array that is one bind value, however long it is. */
    static <T> Field<?> array(DataType<?> element, Collection<T> items, ToLongFunction<T> number) {
        return cast(val(arrayText(items, number)), element.array());
    }

    /** The same as the text of a {@link #parameter}. */
    static <T> String arrayText(Collection<T> items, ToLongFunction<T> number) {
        String list = Arrays.toString(items.stream().mapToLong(number).toArray());
        return list.replace('[', '{').replace(']', '}');
    }

    /** The text of a {@code bytea[]} with these texts in UTF-8. jOOQ would write an empty element of that as nothing. */
    static String utf8Text(Stream<@Nullable String> texts) {
        return texts.map(ErrorText::stored)
                .map(bytes -> bytes == null ? "NULL" : "\\\\x" + HexFormat.of().formatHex(bytes))
                .collect(Collectors.joining(",", "{", "}"));
    }

    /** In the table's order, which spares the server a sort for each scan. */
    static String ctidsText(Collection<ClaimedEvent> events) {
        StringBuilder text = new StringBuilder(events.size() * 16 + 2).append('{');
        for (long ctid : events.stream().mapToLong(ClaimedEvent::ctid).sorted().toArray()) {
            text.append("\"(").append(ctid >>> Short.SIZE).append(',');
            text.append(Short.toUnsignedInt((short) ctid)).append(")\",");
        }
        text.setLength(Math.max(1, text.length() - 1));
        return text.append('}').toString();
    }

    /** One segment of the pending table, or the parked table. A {@code ctid} sought through the parent would be fetched from every segment. */
    static Table<?> only(String name) {
        return PostgresDSL.only(PENDING.rename(name));
    }

    /** A column without its table's name, for a statement that has only one table with such a column. */
    static <T> Field<T> column(Field<T> generated) {
        return field(generated.getUnqualifiedName(), generated.getDataType());
    }

    /** Hides a value from the planner, which would otherwise make an estimate for each element of an array. */
    static <T> Field<T> opaque(Field<?> value, DataType<T> type) {
        return cast(field(select(cast(value, type))), type);
    }

    /** A value that is bound, under this name, each time a {@link RenderedQuery} runs. */
    static <T> Field<T> parameter(String name, DataType<T> type) {
        return opaque(val(name), type);
    }
}
