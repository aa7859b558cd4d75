package dev.rowpost.sink;

import dev.rowpost.api.Options;
import dev.rowpost.api.Sink;
import dev.rowpost.api.SinkProvider;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.TreeMap;

/** Makes sinks from their options. */
public final class Sinks {
    private Sinks() {}

    /** Makes the sink that {@code type} names, with a provider from this loader, and refuses options that it didn't read. */
    public static Sink create(Options options, ClassLoader loader) {
        String type = options.requiredText("type");
        Map<String, SinkProvider> providers = new TreeMap<>();
        ServiceLoader.load(SinkProvider.class, loader).forEach(provider -> providers.put(provider.type(), provider));
        SinkProvider provider = providers.get(type);
        if (provider == null) {
            throw options.invalid("type", "is no known sink; the types are " + String.join(", ", providers.keySet()));
        }
        Sink sink;
        // Client libraries find their own plugins through the thread's loader.
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(loader);
        try {
            sink = provider.create(options);
        } catch (NoClassDefFoundError e) {
            throw options.invalid(
                    "type", "needs a library that isn't on the class path; add the one that has " + e.getMessage());
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
        try {
            options.refuseUnknownKeys();
        } catch (RuntimeException e) {
            sink.close();
            throw e;
        }
        return sink;
    }
}
