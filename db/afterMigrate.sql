-- Runs after every migrate. It generates the trigger and emit functions again, and sets the privileges.
DO $$
BEGIN
    PERFORM rowpost._lock_installation();
    PERFORM FROM rowpost._queue ORDER BY id FOR NO KEY UPDATE;
    PERFORM rowpost._generate_writers(q) FROM rowpost._queue q;
    PERFORM rowpost._generate_queue_ids();
    PERFORM rowpost._apply_grants();
END $$;
