package dev.rowpost.move;

/**
 * Data of the source that the target lacks.
 *
 * @param name what {@code --leave-behind} takes to accept the loss
 */
public record Loss(String name, String problem, String fix) {}
