package dev.rowpost.tools;

import javax.sql.DataSource;
import org.postgresql.ds.PGSimpleDataSource;

/** The address of a database on a {@link Server}. */
public record Database(int port, String name) {
    /** The URL as users give it. */
    public String url() {
        return "postgresql://postgres@127.0.0.1:" + port + "/" + name;
    }

    public String jdbcUrl() {
        return "jdbc:postgresql://127.0.0.1:" + port + "/" + name + "?user=postgres";
    }

    public DataSource dataSource() {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setUrl(jdbcUrl());
        return source;
    }

    public Session session() {
        return new Session(jdbcUrl());
    }

    /** Runs statements on a connection of their own. */
    public Database run(String sql) {
        try (Session session = session()) {
            session.run(sql);
        }
        return this;
    }

    public String text(String sql) {
        try (Session session = session()) {
            return session.text(sql);
        }
    }

    public long number(String sql) {
        return Long.parseLong(text(sql));
    }

    public void drop() {
        new Database(port, "postgres").run("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
    }
}
