package dev.rowpost.config;

import dev.rowpost.api.Options;
import dev.rowpost.api.SinkProvider;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** Loads third parties' sinks. The jars share one class loader, so a sink's libraries can be in the same folder. */
final class Plugins {
    private Plugins() {}

    static ClassLoader load(Options top, String folder) {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars(top, folder)) {
            try {
                // A class loader would silently skip a broken jar.
                new JarFile(jar.toFile()).close();
                urls.add(jar.toUri().toURL());
            } catch (IOException e) {
                throw top.invalid("plugins", "holds " + jar.getFileName() + ", which is no readable jar; replace it");
            }
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), Plugins.class.getClassLoader());
        try {
            ServiceLoader.load(SinkProvider.class, loader).forEach(SinkProvider::type);
        } catch (ServiceConfigurationError | LinkageError e) {
            throw top.invalid(
                    "plugins",
                    "holds a sink that can't be loaded (" + e + "); add the jars that it needs, or remove it");
        }
        return loader;
    }

    private static List<Path> jars(Options top, String folder) {
        try (Stream<Path> files = Files.list(Path.of(folder))) {
            return files.filter(file -> file.toString().endsWith(".jar"))
                    .sorted()
                    .toList();
        } catch (IOException | InvalidPathException e) {
            throw top.invalid("plugins", "is not a readable folder; give the folder that holds the jars");
        }
    }
}
