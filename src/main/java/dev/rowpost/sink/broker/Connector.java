package dev.rowpost.sink.broker;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.SinkUnavailableException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Tries each address of each host in the URL, until one takes the login. */
final class Connector<C extends BrokerConnection> {
    private final BrokerOptions broker;
    private final Connections.Opener<C> opener;

    /** The addresses whose last try failed, with the latest failure last. They are tried after the others. */
    private final List<Target> failed = new ArrayList<>();

    private record Target(String host, InetSocketAddress address) {}

    Connector(BrokerOptions broker, Connections.Opener<C> opener) {
        this.broker = broker;
        this.opener = opener;
    }

    /** Throws {@link SinkUnavailableException} with each distinct reason. */
    C connect(Duration limit) throws InterruptedException {
        long end = System.nanoTime() + limit.toNanos();
        Set<String> reasons = new LinkedHashSet<>();
        List<Target> targets = inOrder(resolve(reasons));
        for (int i = 0; i < targets.size() && (i == 0 || end - System.nanoTime() > 0); i++) {
            Target target = targets.get(i);
            // A silent address must leave time for the next.
            Duration share = Duration.ofNanos(end - System.nanoTime()).dividedBy(i + 1 < targets.size() ? 2 : 1);
            Optional<ClientKeyManager> key = readClientKey();
            try {
                C connection = opener.open(new Endpoint(
                        target.host(),
                        target.address(),
                        broker.tls().map(tls -> tls.context(key.orElseThrow())),
                        share));
                record(target, true);
                return connection;
            } catch (LoginRefusedException e) {
                reasons.add(String.valueOf(e.getMessage()));
            } catch (IOException e) {
                String reason = Connections.describe(e);
                reasons.add(key.map(manager -> manager.explain(reason)).orElse(reason));
            }
            record(target, false);
        }
        throw broker.outage(String.join("; ", reasons));
    }

    /** The hosts come in random order, which spreads connections over a cluster. */
    private List<Target> resolve(Set<String> reasons) {
        List<InetSocketAddress> servers = new ArrayList<>(broker.servers());
        Collections.shuffle(servers);
        List<Target> targets = new ArrayList<>();
        for (InetSocketAddress server : servers) {
            try {
                for (InetAddress address : InetAddress.getAllByName(server.getHostString())) {
                    targets.add(new Target(server.getHostString(), new InetSocketAddress(address, server.getPort())));
                }
            } catch (UnknownHostException e) {
                reasons.add(Connections.describe(e));
            }
        }
        return targets;
    }

    /** The files were right at the start, so they are probably being replaced. */
    private Optional<ClientKeyManager> readClientKey() {
        try {
            return broker.tls().map(BrokerTls::readClientKey);
        } catch (ConfigurationException e) {
            throw broker.outage(String.valueOf(e.getMessage()));
        }
    }

    private synchronized List<Target> inOrder(List<Target> targets) {
        failed.retainAll(targets);
        return targets.stream().sorted(Comparator.comparingInt(failed::indexOf)).toList();
    }

    private synchronized void record(Target target, boolean connected) {
        failed.remove(target);
        if (!connected) {
            failed.add(target);
        }
    }
}
