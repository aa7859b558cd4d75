package dev.rowpost.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Delivers a queue's events to a bean's method, in order for each key. The method returns void. It takes an emitted
 * event's payload or a row's {@link Change}, or the {@link dev.rowpost.api.Event}, or one of the first two and the event.
 * A throw means what it means for a {@link dev.rowpost.api.Handler}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface RowpostListener {
    /** The queue's name. Like the type and the table, it may have <code>${placeholders}</code>. */
    String queue();

    /** Takes only emitted events of this type. */
    String type() default "";

    /** Takes only changes of this table, written as {@code schema.table} without quotes. */
    String table() default "";

    /** Whether the method's JDBC and JPA work commits together with the event's mark, and so exactly once. */
    boolean transactional() default false;
}
