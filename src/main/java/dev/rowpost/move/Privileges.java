package dev.rowpost.move;

import dev.rowpost.move.Privilege.Level;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Compares privileges. As in {@code pg_dump}, only those count that someone has granted or revoked, because versions of
 * PostgreSQL and of extensions start with different ones.
 */
final class Privileges {
    private Privileges() {}

    /** @param isWanted whether the target has the object of this privilege of the source, or will get it */
    static void compare(Schema source, Schema target, Predicate<Privilege> isWanted, Plan plan) {
        Map<List<String>, Privilege> wanted = byKey(source);
        Map<List<String>, Privilege> present = byKey(target);
        Set<String> inSource = objects(source);
        Set<String> inTarget = objects(target);
        Set<List<String>> ofOwners = new HashSet<>();
        target.privileges().stream()
                .filter(Privilege::ofOwner)
                .forEach(one -> ofOwners.add(List.of(one.object(), one.role())));

        for (Privilege one : wanted.values()) {
            Privilege there = present.get(one.key());
            boolean hasAnyway = !one.ofOwner() && ofOwners.contains(List.of(one.object(), one.role()));
            if (isWanted.test(one) && !hasAnyway && (one.isChanged() || (there != null && there.isChanged()))) {
                Level level =
                        there != null ? there.held() : inTarget.contains(one.object()) ? Level.NONE : one.initial();
                String role =
                        there != null ? there.role() : one.ofOwner() && one.ofMainRole() ? "CURRENT_USER" : one.role();
                add(one, role, level, one.held(), inTarget.contains(one.object()), plan);
            }
        }
        for (Privilege one : present.values()) {
            boolean isShared = source.has(one.object())
                    || inSource.contains(one.object())
                    || !one.prefix().isEmpty();
            // The sink's role needs its rights.
            boolean isSinks = one.ofMainRole() && !one.ofOwner();
            if (!wanted.containsKey(one.key()) && isShared && one.isChanged() && !isSinks) {
                add(
                        one,
                        one.role(),
                        one.held(),
                        inSource.contains(one.object()) ? Level.NONE : one.initial(),
                        true,
                        plan);
            }
        }
    }

    private static void add(Privilege privilege, String role, Level from, Level to, boolean exists, Plan plan) {
        if (from == to) {
            return;
        }
        plan.addLast(privilege.change(role, from, to));
        if (from.compareTo(to) > 0 && exists) {
            plan.addRisk(
                    "the target grants %s on %s to %s, and the source doesn't"
                            .formatted(
                                    privilege.name() + (to == Level.HELD ? " with the grant option" : ""),
                                    privilege.prefix().isEmpty() ? privilege.object() : "new " + privilege.on(),
                                    role),
                    privilege.change(role, from, to));
        }
    }

    private static Map<List<String>, Privilege> byKey(Schema schema) {
        Map<List<String>, Privilege> privileges = new LinkedHashMap<>();
        schema.privileges().forEach(one -> privileges.put(one.key(), one));
        return privileges;
    }

    private static Set<String> objects(Schema schema) {
        return Set.copyOf(schema.privileges().stream().map(Privilege::object).toList());
    }
}
