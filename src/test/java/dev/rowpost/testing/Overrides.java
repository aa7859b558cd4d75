package dev.rowpost.testing;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Puts a step of a scripted race into a call that the product makes. */
public final class Overrides {
    private Overrides() {}

    /** The base, with the named methods replaced by functions of their arguments. */
    public static <T> T overriding(Class<T> type, T base, Map<String, Function<Object[], @Nullable Object>> methods) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> methods.containsKey(method.getName())
                        ? methods.get(method.getName()).apply(arguments)
                        : method.invoke(base, arguments)));
    }
}
