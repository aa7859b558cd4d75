import java.io.OutputStream;
import java.lang.reflect.Constructor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import org.elasticsearch.common.logging.LogConfigurator;
import org.elasticsearch.common.settings.Settings;
import org.elasticsearch.env.Environment;
import org.elasticsearch.node.InternalSettingsPreparer;
import org.elasticsearch.node.Node;
import org.elasticsearch.plugins.PluginBundle;
import org.elasticsearch.plugins.PluginsLoader;

/** Runs a node from a properties file, until standard input ends with the parent process. */
public final class Start {
    private static final String DESCRIPTOR = """
            name=transport-netty4
            description=Netty
            version=8.19.4
            elasticsearch.version=8.19.4
            java.version=17
            classname=org.elasticsearch.transport.netty4.Netty4Plugin
            """;

    public static void main(String[] arguments) throws Exception {
        LogConfigurator.configureESLogging();
        Properties file = new Properties();
        file.load(Files.newBufferedReader(Path.of(arguments[0])));
        Settings.Builder settings = Settings.builder();
        file.stringPropertyNames().forEach(name -> settings.put(name, file.getProperty(name)));
        Environment environment =
                InternalSettingsPreparer.prepareEnvironment(settings.build(), Map.of(), null, () -> "node");
        new Node(environment, nettyFromClassPath()).start();
        System.in.transferTo(OutputStream.nullOutputStream());
        Runtime.getRuntime().halt(0);
    }

    /** Version 8 has no public way to take a module from the class path. */
    private static PluginsLoader nettyFromClassPath() throws Exception {
        Path module = Files.createDirectories(Path.of("modules/transport-netty4"));
        Files.writeString(module.resolve("plugin-descriptor.properties"), DESCRIPTOR);
        Set<PluginBundle> bundles = PluginsLoader.loadModulesBundles(module.getParent());
        Map<Class<?>, Object> parts = Map.of(
                PluginBundle.class, bundles.iterator().next(),
                ClassLoader.class, ClassLoader.getSystemClassLoader(),
                ModuleLayer.class, ModuleLayer.boot());
        Constructor<?> layer = constructor(Class.forName(PluginsLoader.class.getName() + "$LoadedPluginLayer"));
        Object netty = layer.newInstance(
                Arrays.stream(layer.getParameterTypes()).map(parts::get).toArray());
        return (PluginsLoader)
                constructor(PluginsLoader.class).newInstance(bundles, Set.of(), Map.of("transport-netty4", netty));
    }

    private static Constructor<?> constructor(Class<?> type) {
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return constructor;
    }
}
