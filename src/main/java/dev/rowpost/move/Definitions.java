package dev.rowpost.move;

import dev.rowpost.move.Fact.Risk;
import dev.rowpost.move.Fact.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Compares the two schemas fact by fact. Each difference becomes a statement, a note or a risk. */
final class Definitions {
    /**
     * The differences.
     *
     * @param statements for the target, in an order in which they run
     * @param risks those that keep the target from taking the source's place
     * @param notes the others that no statement mends
     */
    record Result(List<String> statements, List<Loss> risks, List<String> notes) {}

    private final Databases databases;
    private final Schema source;
    private final Schema target;
    private final SchemaComparison.Target kind;
    private final Plan plan;

    /** The target's facts that no fact of the source has been paired with yet. */
    private final Map<Fact.Key, Fact> unpaired;

    /** The objects and relations that the statements create, as their facts name them. */
    private final Set<String> created = new HashSet<>();

    /** The relations whose facts in the target don't count. */
    private final Set<String> replaced = new HashSet<>();

    /** The objects and relations of which nothing more is said. */
    private final Set<String> settled = new HashSet<>();

    private final Map<Fact.Id, Step> defined = new HashMap<>();
    private boolean hasCasts;

    Definitions(Databases databases, Schema source, Schema target, SchemaComparison.Target kind) throws SQLException {
        this.kind = kind;
        this.databases = databases;
        this.source = source;
        this.target = target;
        plan = new Plan(databases.source());
        unpaired = new LinkedHashMap<>(target.facts());
    }

    /** @param leftBehind whether the user has given up a schema or a table. The target need not have those. */
    Result compare(Predicate<String> leftBehind) throws SQLException {
        for (Fact fact : source.facts().values()) {
            if (fact.definesRelation()) {
                decideOnRelation(fact, leftBehind);
            }
        }
        unpaired.values().removeIf(fact -> replaced.contains(fact.subject().relation()));
        for (Fact fact : source.facts().values()) {
            Fact there = unpaired.remove(fact.key());
            boolean isGivenUp = fact.subject().relation().isEmpty()
                    && !target.has(fact.key().object())
                    && leftBehind.test(fact.subject().place());
            if (isGivenUp) {
                settled.add(fact.key().object());
            } else if (!isSettled(fact)) {
                if (there == null) {
                    lacks(fact);
                } else if (!there.value().equals(fact.value())) {
                    differs(fact, there);
                }
            }
        }
        for (Fact fact : unpaired.values()) {
            if (isDroppedInMove(fact) && !leftBehind.test(fact.subject().place())) {
                plan.add(fact, Step.REMOVALS, fact.drop());
            } else {
                hasMore(fact);
            }
        }
        Privileges.compare(source, target, one -> !leftBehind.test(one.place()) || target.has(one.object()), plan);
        List<String> statements = new ArrayList<>(plan.statements(defined));
        if (statements.stream().anyMatch(sql -> sql.matches("(?s)CREATE OR REPLACE (FUNCTION|PROCEDURE) .*"))) {
            // A function's body may name what comes later.
            statements.add(0, "SET check_function_bodies = off");
        }
        if (hasCasts) {
            statements.add(0, Casts.SETTING);
        }
        return new Result(statements, plan.risks(), plan.notes());
    }

    private void decideOnRelation(Fact fact, Predicate<String> leftBehind) throws SQLException {
        String relation = fact.subject().relation();
        Fact there = target.facts().get(fact.key());
        if (there == null && !target.definitionsOf(relation).isEmpty()) {
            // As the copy of a captured view is.
            plan.addNote("the " + fact.key() + " is another kind of relation in the target");
            settled.add(relation);
            replaced.add(relation);
        } else if (there == null) {
            (leftBehind.test(fact.subject().place()) ? settled : created).add(relation);
        } else if (fact.subject().type().equals("table")
                && !(isSame(fact.key()) && isSame(new Fact.Key(fact.key().object(), "column order")))) {
            Optional<Rebuild> rebuild = Rebuild.of(databases, fact, there);
            if (rebuild.isPresent()) {
                plan.add(fact, Step.REMOVALS, rebuild.get().setAside());
                plan.add(fact, Step.ROWS, rebuild.get().fill());
                hasCasts = true;
                created.add(relation);
                replaced.add(relation);
            }
        }
    }

    private boolean isSame(Fact.Key key) {
        return Optional.ofNullable(source.facts().get(key))
                .map(Fact::value)
                .equals(Optional.ofNullable(target.facts().get(key)).map(Fact::value));
    }

    private boolean isSettled(Fact fact) {
        return settled.contains(fact.key().object())
                || settled.contains(fact.subject().relation());
    }

    private void lacks(Fact fact) throws SQLException {
        String relation = fact.subject().relation();
        boolean isInNewObject =
                created.contains(relation) || created.contains(fact.key().object());
        if ((fact.step() == Step.NEW_PARTS && isInNewObject) || (fact.isDefinition() && hasUnderAnotherName(fact))) {
            return;
        }
        if (fact.isDefinition()) {
            (fact.add() == null ? settled : created).add(fact.key().object());
            if (fact.add() == null && fact.definesRelation()) {
                settled.add(relation);
            }
            if (fact.step() != Step.NEW_PARTS) {
                defined.put(fact.subject().id(), fact.step());
            }
        }
        report(fact, "the target lacks the " + fact.key(), fact.step(), fact.add(), fact.risk() == Risk.ANY);
    }

    /** The sink's primary key, for one, has a name of its own. */
    private boolean hasUnderAnotherName(Fact fact) {
        Fact.Subject subject = fact.subject();
        if (!subject.type().matches("table constraint|index") || "".equals(fact.add())) {
            return false;
        }
        for (Fact other : target.definitionsOf(subject.relation())) {
            if (other.subject().type().equals(subject.type())
                    && other.value().equals(fact.value())
                    && !"".equals(other.add())
                    && !source.facts().containsKey(other.key())
                    && unpaired.remove(other.key()) != null) {
                if (subject.renamed()) {
                    settled.add(fact.key().object());
                } else if (subject.type().equals("index")) {
                    plan.add(
                            fact,
                            Step.REMOVALS,
                            "ALTER INDEX %s RENAME TO %s"
                                    .formatted(other.subject().identity(), subject.name()));
                } else {
                    plan.add(
                            fact,
                            Step.REMOVALS,
                            "ALTER TABLE %s RENAME CONSTRAINT %s TO %s"
                                    .formatted(
                                            subject.relation(), other.subject().name(), subject.name()));
                }
                return true;
            }
        }
        return false;
    }

    private void differs(Fact fact, Fact there) throws SQLException {
        if ("".equals(fact.change()) || Probe.areSame(databases.target(), fact, there)) {
            return;
        }
        if (fact.change() == null && (fact.isDefinition() || fact.risk() != Risk.NONE) && !fact.definesRelation()) {
            settled.add(fact.key().object());
        }
        if (fact.isDefinition() && fact.changeRecreates()) {
            unpaired.values()
                    .removeIf(old -> old.key().object().equals(fact.key().object())
                            || (fact.definesRelation()
                                    && old.subject()
                                            .relation()
                                            .equals(fact.subject().relation())));
        }
        String change = fact.change();
        if (change != null && fact.isDefinition() && fact.subject().type().equals("table column")) {
            change = Casts.inChange(fact, change, there.value());
            hasCasts = true;
        }
        report(fact, "the " + fact.key() + " differs in the target", fact.step(), change, fact.risk() != Risk.NONE);
    }

    /** After a move, all that the target has came from the source. A constraint, an index or a trigger that is gone there would still act here. */
    private boolean isDroppedInMove(Fact fact) {
        return kind != SchemaComparison.Target.OF_OWN_QUEUE
                && fact.isDefinition()
                && fact.subject().type().matches("table constraint|index|trigger")
                && fact.remove() == null
                && fact.changeRecreates()
                && (fact.step() == Step.FOREIGN_KEYS
                        || !source.definitionsOf(fact.subject().relation()).isEmpty());
    }

    /** While a move follows, a trigger or a rule of a table must not fire for copied rows. */
    private String disabledWhileFollowing(Fact fact, String sql) {
        Fact.Subject subject = fact.subject();
        return kind == SchemaComparison.Target.FOLLOWING
                        && fact.isDefinition()
                        && subject.type().matches("trigger|rule")
                        && source.has("table " + subject.relation())
                ? "BEGIN; %s; ALTER TABLE %s DISABLE %s %s; COMMIT"
                        .formatted(sql, subject.relation(), subject.type().toUpperCase(Locale.ROOT), subject.name())
                : sql;
    }

    private void hasMore(Fact fact) {
        List<Fact> original = source.definitionsOf(fact.subject().relation());
        boolean isPart = !fact.isDefinition()
                || !(fact.definesRelation() || fact.subject().relation().isEmpty());
        boolean isOfSharedObject = fact.isDefinition()
                ? !original.isEmpty()
                : source.has(fact.key().object());
        // PostgreSQL names a partition's index after the partition.
        boolean hasDerivedName = fact.isDefinition()
                && "".equals(fact.add())
                && fact.subject().type().equals("index")
                && original.stream().anyMatch(one -> one.subject().renamed());
        if ((!isPart || isOfSharedObject) && !hasDerivedName) {
            report(
                    fact,
                    "only the target has the " + fact.key(),
                    Step.REMOVALS,
                    fact.remove(),
                    isPart && fact.risk() == Risk.ANY);
        }
    }

    private void report(Fact fact, String problem, Step step, @Nullable String sql, boolean isRisk) {
        if ("".equals(sql)) {
            return;
        }
        if (sql != null) {
            sql = step == Step.REMOVALS ? sql : disabledWhileFollowing(fact, sql);
            plan.add(fact, step, sql);
        }
        if (isRisk) {
            plan.addRisk(problem, sql);
        } else if (sql == null) {
            plan.addNote(problem);
        }
    }
}
