package dev.rowpost.compatibility;

import japicmp.cmp.JApiCmpArchive;
import japicmp.cmp.JarArchiveComparator;
import japicmp.cmp.JarArchiveComparatorOptions;
import japicmp.config.Options;
import japicmp.model.AccessModifier;
import japicmp.model.JApiClass;
import japicmp.output.stdout.StdoutOutputGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** Compares the public classes of {@code dev.rowpost} and {@code dev.rowpost.api} with japicmp. */
final class JavaApi {
    private JavaApi() {}

    /** The class files of the public API, by their names in the jar. */
    static Map<String, byte[]> classes(Path jar) throws IOException {
        return entries(jar, "dev/rowpost/(api/)?[^/]+\\.class");
    }

    /** The jar's files whose names match a regular expression. */
    static Map<String, byte[]> entries(Path jar, String names) throws IOException {
        Map<String, byte[]> entries = new TreeMap<>();
        try (JarFile file = new JarFile(jar.toFile())) {
            for (JarEntry entry : Collections.list(file.entries())) {
                if (entry.getName().matches(names)) {
                    entries.put(entry.getName(), file.getInputStream(entry).readAllBytes());
                }
            }
        }
        return entries;
    }

    /** A report of the changes that break a compiled program or its source. It is empty if there are none. */
    static String incompatibleChanges(Map<String, byte[]> before, Map<String, byte[]> after) throws IOException {
        JarArchiveComparatorOptions comparison = new JarArchiveComparatorOptions();
        comparison.setAccessModifier(AccessModifier.PROTECTED);
        List<JApiClass> broken = new ArrayList<>(
                new JarArchiveComparator(comparison).compare(archive(before, "before"), archive(after, "after")));
        broken.removeIf(type -> type.isBinaryCompatible() && type.isSourceCompatible());
        if (broken.isEmpty()) {
            return "";
        }
        Options report = Options.newDefault();
        report.setOutputOnlyModifications(true);
        return new StdoutOutputGenerator(report, broken).generate();
    }

    private static JApiCmpArchive archive(Map<String, byte[]> classes, String name) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (JarOutputStream jar = new JarOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> file : classes.entrySet()) {
                jar.putNextEntry(new JarEntry(file.getKey()));
                jar.write(file.getValue());
            }
        }
        return new JApiCmpArchive(bytes.toByteArray(), name, name);
    }
}
