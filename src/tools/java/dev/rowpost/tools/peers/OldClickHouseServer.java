package dev.rowpost.tools.peers;

import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;

/** Debian's ClickHouse. It is too old for the sink's tables, but has the real HTTP interface, with its logins and errors. */
public final class OldClickHouseServer extends BrokerServer {
    public static final String PASSWORD = "the right password";

    private static final String CONFIG = """
            <yandex><listen_host>127.0.0.1</listen_host><http_port>%d</http_port><path>./data/</path>
            <mark_cache_size>1000000</mark_cache_size><logger><console>1</console><level>warning</level></logger>
            <users_config>config.xml</users_config><profiles><default/></profiles><quotas><default/></quotas>
            <users><default><password>%s</password><networks><ip>127.0.0.1</ip></networks><profile>default</profile>
            <quota>default</quota></default></users></yandex>""";

    public OldClickHouseServer() {
        this(Host.freePort());
    }

    private OldClickHouseServer(int port) {
        super(
                port,
                new ChildProgram(
                        List.of(Installed.require("clickhouse-server"), "--config-file=config.xml"),
                        Map.of("config.xml", CONFIG.formatted(port, PASSWORD))));
        start();
    }

    @Override
    boolean isReady() throws IOException {
        URI.create(url() + "/ping").toURL().openStream().close();
        return true;
    }

    @Override
    public String url() {
        return "http://127.0.0.1:" + port;
    }
}
