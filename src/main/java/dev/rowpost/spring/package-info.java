/**
 * Rowpost in a Spring Boot 3.5 or 4 application. Applications use {@link dev.rowpost.spring.Outbox},
 * {@link dev.rowpost.spring.RowpostListener}, {@link dev.rowpost.spring.Change} and
 * {@link dev.rowpost.spring.RowpostTester}, and tests with no PostgreSQL {@link dev.rowpost.spring.MemoryOutbox}. The beans look for a data source or a JSON mapper only once one of these is
 * used, so an application that uses none starts as before.
 *
 * <p>Read {@code RowpostAutoConfiguration} for the beans, {@code WorkerLifecycle} and {@code Destinations} for the start,
 * {@code Dispatcher} and {@code ListenerMethod} for an event's way to a listener, and {@code ListenerTransaction} for how a
 * listener's Spring transaction becomes part of the claim. {@code Transactions} tells the outbox whether it may emit.
 *
 * <p>Jackson, JPA, Micrometer's meters and the health API may each be absent, so only classes of their own refer to them.
 */
@NullMarked
package dev.rowpost.spring;

import org.jspecify.annotations.NullMarked;
