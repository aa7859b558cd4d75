package dev.rowpost.spring;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.EventRejectedException;
import dev.rowpost.api.Failure;
import dev.rowpost.api.Row;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/**
 * Maps JSON with a copy of the application's mapper. The copy never loads a class that the JSON names, since anyone who
 * can emit an event or write a row chooses that text.
 */
abstract class Payloads {
    static final String NO_CLASS_NAMES = "Rowpost loads no class by a name in an event";

    /** Jackson 3's mapper, which Boot 4 makes, or else Jackson 2's. */
    static Payloads of(ListableBeanFactory beans) {
        Optional<Payloads> found =
                isPresent("tools.jackson.databind.json.JsonMapper") ? Jackson3Payloads.find(beans) : Optional.empty();
        return found.or(() -> isPresent("com.fasterxml.jackson.databind.ObjectMapper")
                        ? Jackson2Payloads.find(beans)
                        : Optional.empty())
                .orElseThrow(
                        () -> new ConfigurationException(
                                "Rowpost needs one Jackson mapper bean for payloads; add spring-boot-starter-json (spring-boot-starter-jackson in Boot 4), or mark one of several mappers @Primary"));
    }

    abstract String write(Object payload);

    /** The function throws what {@link #unreadable} returns. */
    abstract Function<String, @Nullable Object> reader(Type type, boolean ignoreUnknown);

    final Function<String, @Nullable Object> reader(Type type) {
        return reader(type, false);
    }

    /** Offers each column under its name in camel case too, and so leaves the names inside a JSON column as they are. */
    final Function<@Nullable Row, @Nullable Object> rowReader(Type type) {
        Function<String, @Nullable Object> reader = reader(type, true);
        Class<?> raw = ResolvableType.forType(type).toClass();
        boolean takesEveryName =
                raw == Object.class || Map.class.isAssignableFrom(raw) || Iterable.class.isAssignableFrom(raw);
        return row -> row == null
                ? null
                : reader.apply(takesEveryName ? row.json() : JsonMembers.withCamelCaseCopies(row.json()));
    }

    /** Names the field and not the value, which the mapper's own message would quote. */
    static EventRejectedException unreadable(Type type, List<String> path, Exception cause) {
        return new EventRejectedException(
                Failure.of(Failure.Kind.REJECTED, "a payload that can't be mapped to " + type.getTypeName())
                        .withAdvice("Change that type, or correct the event")
                        .withMessage((path.isEmpty() ? "the event" : "field " + String.join(".", path))
                                + " can't be mapped to " + type.getTypeName() + " ("
                                + cause.getClass().getSimpleName() + ")"),
                cause);
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, Payloads.class.getClassLoader());
    }
}
