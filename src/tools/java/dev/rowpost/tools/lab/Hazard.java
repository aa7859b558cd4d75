package dev.rowpost.tools.lab;

import java.util.List;
import java.util.function.Consumer;

/** Something that happens to real tables, as a script. Products 1 to 10 exist when it starts. */
record Hazard(String name, String description, Consumer<Stage> script) {
    static final List<Hazard> ALL = List.of(
            new Hazard("late", "A commits after B, though it wrote first", Hazard::lateCommit),
            new Hazard("batch", "a price batch takes 12 minutes, in one transaction", stage -> batch(stage, true)),
            new Hazard("chunks", "the same batch commits every 4 minutes", stage -> batch(stage, false)),
            new Hazard("moving", "a row changes while the job is between two pages", Hazard::changeBetweenPages),
            new Hazard("ties", "more rows share a timestamp than fit a page", Hazard::ties),
            new Hazard("skew", "a writer stamps rows from its own clock, which is 2 minutes behind", Hazard::slowClock),
            new Hazard("silent", "an update leaves updated_at alone", stage -> {
                stage.b.run("UPDATE products SET price = price + 1 WHERE id <= 2");
                stage.sync();
            }),
            new Hazard("delete", "two rows are deleted", stage -> {
                stage.b.run("DELETE FROM products WHERE id <= 2");
                stage.sync();
            }),
            new Hazard("idle", "an unrelated transaction stays open", Hazard::idleTransaction),
            new Hazard("kill", "the job is killed in the middle of a page", Hazard::kill));

    /** A's four rows tell the methods apart: B writes after the first two, within the statement that adds the third. */
    private static void lateCommit(Stage stage) {
        stage.a.run("BEGIN");
        stage.insert(stage.a, 1);
        stage.insertSlowly(() -> {
            stage.insert(stage.b, 1);
            stage.sync();
        });
        stage.insert(stage.a, 1);
        stage.a.run("COMMIT");
        stage.sync();
    }

    private static void batch(Stage stage, boolean whole) {
        for (int part = 0; part < 3; part++) {
            if (part == 0 || !whole) {
                stage.a.run("BEGIN");
            }
            stage.reprice(stage.a, "id BETWEEN " + (part * 3 + 1) + " AND " + (part * 3 + 3));
            stage.pass(4);
            stage.insert(stage.b, 1);
            stage.sync();
            if (part == 2 || !whole) {
                stage.a.run("COMMIT");
            }
        }
        stage.sync();
    }

    private static void changeBetweenPages(Stage stage) {
        stage.insert(stage.b, Job.PAGE + 2);
        stage.copy.after(Job.PAGE, () -> stage.reprice(stage.b, "id = 11"));
        stage.sync();
    }

    private static void ties(Stage stage) {
        stage.b.run("INSERT INTO products (updated_at) SELECT " + stage.stamp + " FROM generate_series(1, 12)");
        stage.sync();
    }

    private static void slowClock(Stage stage) {
        stage.insert(stage.b, 1);
        stage.sync();
        stage.a.run("INSERT INTO products (updated_at) VALUES (" + stage.stamp + " - interval '2 minutes')");
        stage.sync();
    }

    private static void idleTransaction(Stage stage) {
        stage.a.run("BEGIN");
        stage.a.run("SELECT 1");
        stage.insert(stage.b, 2);
        stage.sync();
        stage.a.run("COMMIT");
    }

    private static void kill(Stage stage) {
        stage.insert(stage.b, Job.PAGE + 2);
        stage.copy.after(2, () -> {
            throw new Job.Killed();
        });
        stage.sync();
    }
}
