package dev.rowpost.batch;

import dev.rowpost.api.Sink;

/** A copy sink whose destination has transactions and constraints. The worker gives it joint claims. */
public interface DatabaseSink extends Sink {}
