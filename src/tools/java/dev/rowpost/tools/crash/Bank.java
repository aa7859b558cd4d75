package dev.rowpost.tools.crash;

import java.util.List;

/** Two tables of the copy's queue whose balances always sum to zero. They start empty, and nobody backfills, repairs or migrates them. */
final class Bank {
    static final String CHECKING = "bank.checking";
    static final String SAVINGS = "bank.savings";
    static final List<String> NAMES = List.of(CHECKING, SAVINGS);

    /** The same in the source and the target. */
    static final String TABLES = """
            CREATE SCHEMA bank;
            CREATE TABLE bank.checking (id integer PRIMARY KEY, balance bigint NOT NULL);
            CREATE TABLE bank.savings (LIKE bank.checking INCLUDING INDEXES)""";

    static final String CAPTURES =
            "SELECT rowpost.capture('copy', 'bank.checking'); SELECT rowpost.capture('copy', 'bank.savings')";

    private Bank() {}
}
