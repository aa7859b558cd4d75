package dev.rowpost.sink.http;

import java.net.InetAddress;
import java.net.UnknownHostException;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;

/** Finds a host's addresses. */
@FunctionalInterface
public interface Resolver {
    Resolver SYSTEM = SystemDefaultDnsResolver.INSTANCE::resolve;

    InetAddress[] resolve(String host) throws UnknownHostException;
}
