package dev.rowpost.tools.bench;

/** Whether the queue {@code q} keeps its processed events. */
enum History {
    DEFAULT("SELECT rowpost.create_queue('q')", ""),
    NONE("SELECT rowpost.create_queue('q', keep_processed => '0')", ", with no history");

    private final String createQueue;
    private final String titleSuffix;

    History(String createQueue, String titleSuffix) {
        this.createQueue = createQueue;
        this.titleSuffix = titleSuffix;
    }

    String createQueue() {
        return createQueue;
    }

    String titleSuffix() {
        return titleSuffix;
    }
}
