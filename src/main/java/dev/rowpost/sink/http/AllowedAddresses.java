package dev.rowpost.sink.http;

import dev.rowpost.api.Options;
import inet.ipaddr.IPAddress;
import inet.ipaddr.IPAddressNetwork.IPAddressGenerator;
import inet.ipaddr.IPAddressString;
import java.net.InetAddress;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The addresses that a customer's URL may lead to: the public ones, and those in the option {@code allow_addresses}. */
final class AllowedAddresses implements Predicate<InetAddress> {
    /** Other IPv6 ranges are local, multicast or unassigned. */
    private static final List<IPAddress> UNICAST = ranges("0.0.0.0/0", "2000::/3");

    private static final List<IPAddress> NOT_PUBLIC = ranges(
            "0.0.0.0/8", // this host
            "10.0.0.0/8", // private
            "100.64.0.0/10", // shared by a provider's customers
            "127.0.0.0/8", // loopback
            "168.63.129.16/32", // Azure's host services
            "169.254.0.0/16", // link-local, with the clouds' metadata services
            "172.16.0.0/12", // private
            "192.0.0.0/24", // protocol assignments
            "192.0.2.0/24", // documentation
            "192.88.99.0/24", // 6to4 relays
            "192.168.0.0/16", // private
            "198.18.0.0/15", // benchmarks
            "198.51.100.0/24", // documentation
            "203.0.113.0/24", // documentation
            "224.0.0.0/3", // multicast, reserved and broadcast
            "2001::/23", // protocol assignments, with Teredo
            "2001:db8::/32", // documentation
            "2002::/16", // 6to4
            "3fff::/20"); // documentation

    /** These lead to the IPv4 address in their last four bytes: IPv4-mapped addresses, and NAT64. */
    private static final List<IPAddress> WITH_IPV4 = ranges("::ffff:0:0/96", "64:ff9b::/96");

    private final List<IPAddress> alsoAllowed;

    AllowedAddresses(Options options) {
        alsoAllowed = options.list("allow_addresses").stream()
                .map(text -> range(options, text))
                .toList();
    }

    @Override
    public boolean test(InetAddress target) {
        IPAddress given = new IPAddressGenerator().from(target.getAddress());
        IPAddress address = isIn(WITH_IPV4, given) ? given.toIPv6().getEmbeddedIPv4Address() : given;
        return isIn(alsoAllowed, address) || (isIn(UNICAST, address) && !isIn(NOT_PUBLIC, address));
    }

    private static boolean isIn(List<IPAddress> ranges, IPAddress address) {
        return ranges.stream().anyMatch(range -> range.contains(address));
    }

    /** The library also reads forms such as 10.1 and 010.0.0.1, which seldom mean what was intended. */
    private static IPAddress range(Options options, String text) {
        boolean isPlain = text.matches("((0|[1-9]\\d*)(\\.(0|[1-9]\\d*)){3}|[0-9A-Fa-f]*:[0-9A-Fa-f:]+)(/\\d+)?");
        IPAddress range = isPlain ? new IPAddressString(text).getAddress() : null;
        if (range == null || (range.isPrefixed() && !range.isPrefixBlock())) {
            throw options.invalid(
                    "allow_addresses",
                    "must list addresses, or ranges by their first address, such as [10.1.0.0/16, 127.0.0.1]");
        }
        return range;
    }

    private static List<IPAddress> ranges(String... texts) {
        return Stream.of(texts)
                .map(text -> new IPAddressString(text).getAddress())
                .toList();
    }
}
