UPDATE rowpost._installation SET version = 999;

-- The default looks like placeholders to an application's Flyway, and like variables to psql.
ALTER TABLE rowpost._queue ADD COLUMN note text DEFAULT '${a} $${{b}} :c \d';
