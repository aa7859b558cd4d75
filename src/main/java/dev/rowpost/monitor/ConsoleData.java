package dev.rowpost.monitor;

/** What the console's page polls. Anyone who can reach the port may read it, so the error of a backfill or a repair is left out. */
record ConsoleData(Metrics metrics, WorkerState worker) {
    Json of(Snapshot snapshot) {
        return Json.object()
                .with("ready", worker.isReady())
                .with("error", snapshot.error())
                .with("age_seconds", snapshot.age().toMillis() / 1e3)
                .with("overdue", snapshot.isOverdue())
                .with("queues", snapshot.queues().stream().map(this::queue).toList())
                .with(
                        "backfills",
                        BackfillStatus.latest(snapshot.backfills()).stream()
                                .map(BackfillStatus::toJsonWithoutError)
                                .toList())
                .with(
                        "repairs",
                        RepairStatus.latest(snapshot.repairs()).stream()
                                .map(RepairStatus::toJsonWithoutError)
                                .toList())
                .with(
                        "problems",
                        snapshot.problems().stream().map(Problem::toJson).toList());
    }

    private Json queue(QueueStatus queue) {
        boolean ours = metrics.runs(queue.name());
        return queue.toJson()
                .with("breaker", ours ? worker.breaker(queue.name()) : null)
                .with("delivered", ours ? metrics.of(queue.name()).delivered() : null);
    }
}
