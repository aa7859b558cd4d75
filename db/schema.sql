-- The schema after all migrations, with one queue. It is for reading; function and view bodies are in their own files.
-- To write it anew: mvn test -Dtest=SchemaDumpTest -Drowpost.dump

CREATE TABLE rowpost._active_producer (
    id uuid NOT NULL,
    registered_at timestamp with time zone NOT NULL DEFAULT now(),
    FOREIGN KEY (id) REFERENCES rowpost._producer(id) ON DELETE CASCADE,
    PRIMARY KEY (id)
);

CREATE TABLE rowpost._backfill (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    capture_id integer NOT NULL,
    state text NOT NULL DEFAULT 'running'::text,
    "position" text[],
    walked boolean NOT NULL DEFAULT false,
    rows_sent bigint NOT NULL DEFAULT 0,
    rows_estimated bigint,
    last_error text,
    started_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    rows_read bigint NOT NULL DEFAULT 0,
    filter text,
    filter_condition text,
    filter_columns text[],
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (id),
    CHECK ((state = ANY (ARRAY['running'::text, 'done'::text, 'failed'::text, 'cancelled'::text])))
);
CREATE INDEX _backfill_capture_id_id_idx ON rowpost._backfill USING btree (capture_id, id);
CREATE INDEX _backfill_capture_id_idx ON rowpost._backfill USING btree (capture_id) WHERE (state = 'running'::text);

CREATE TABLE rowpost._backfill_skip (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    backfill_id bigint NOT NULL,
    key text[] NOT NULL,
    FOREIGN KEY (backfill_id) REFERENCES rowpost._backfill(id) ON DELETE CASCADE,
    PRIMARY KEY (id)
);

CREATE TABLE rowpost._capture (
    id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    source regclass,
    schema_name text NOT NULL,
    table_name text NOT NULL,
    active boolean NOT NULL,
    columns text[],
    except_columns text[],
    filter text,
    key text[],
    always boolean NOT NULL,
    known_columns text[] NOT NULL,
    key_names text[] NOT NULL,
    key_kinds text[] NOT NULL,
    key_lost boolean NOT NULL DEFAULT false,
    granted text[] NOT NULL DEFAULT '{}'::text[],
    observed jsonb,
    send_new_columns boolean NOT NULL DEFAULT false,
    unlisted_columns text[],
    captured_by text,
    followed boolean NOT NULL DEFAULT false,
    intact boolean NOT NULL DEFAULT false,
    filter_sql text,
    constraints text[],
    catalog_hash bigint,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE,
    UNIQUE (queue_id, source)
);
CREATE INDEX _capture_source_idx ON rowpost._capture USING btree (source);
CREATE INDEX _capture_table_name_schema_name_idx ON rowpost._capture USING btree (table_name, schema_name);

CREATE TABLE rowpost._captured_schema (
    queue_id integer NOT NULL,
    schema_name text NOT NULL,
    except_tables text[] NOT NULL,
    is_prefix boolean NOT NULL DEFAULT false,
    follow boolean NOT NULL DEFAULT false,
    captured_by text,
    PRIMARY KEY (queue_id, schema_name),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._change (
    id bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    link_id integer NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    PRIMARY KEY (link_id, id)
);

CREATE TABLE rowpost._check_pace (
    only_row boolean NOT NULL DEFAULT true,
    next_step_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    CHECK (only_row),
    PRIMARY KEY (only_row)
);

CREATE TABLE rowpost._copy_id (
    capture_id integer NOT NULL,
    id text NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id)
);

CREATE TABLE rowpost._copy_state (
    capture_id integer NOT NULL,
    shape_id integer NOT NULL,
    checked_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    needs_recheck boolean NOT NULL DEFAULT false,
    verified_at timestamp with time zone,
    history text,
    unlisted_extra boolean NOT NULL DEFAULT false,
    rows_before bigint,
    rows_extra bigint NOT NULL DEFAULT 0,
    rows_different bigint NOT NULL DEFAULT 0,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id)
);

CREATE TABLE rowpost._cut (
    queue_id integer NOT NULL,
    last_id bigint NOT NULL,
    is_open boolean NOT NULL,
    events bigint,
    next_txid bigint,
    left_out bigint[],
    txid bigint NOT NULL DEFAULT txid_current(),
    CHECK ((num_nulls(events, next_txid, left_out) =
CASE
    WHEN is_open THEN 3
    ELSE 0
END)),
    PRIMARY KEY (queue_id, last_id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._endpoint (
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    queue_id integer NOT NULL,
    route text NOT NULL,
    revision uuid NOT NULL DEFAULT gen_random_uuid(),
    url text NOT NULL,
    secret text NOT NULL,
    previous_secret text,
    previous_until timestamp with time zone,
    types text[],
    headers jsonb NOT NULL,
    disabled boolean NOT NULL DEFAULT false,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE,
    UNIQUE (queue_id, route)
);

CREATE TABLE rowpost._endpoint_health (
    endpoint_id uuid NOT NULL,
    revision uuid NOT NULL,
    failing_since timestamp with time zone,
    last_failure_at timestamp with time zone,
    last_error text,
    last_success_at timestamp with time zone,
    FOREIGN KEY (endpoint_id) REFERENCES rowpost._endpoint(id) ON DELETE CASCADE,
    PRIMARY KEY (endpoint_id)
);

CREATE TABLE rowpost._follow_failure (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    action text NOT NULL,
    capture_id integer,
    relation oid,
    attempts integer NOT NULL,
    next_attempt_at timestamp with time zone NOT NULL,
    was_busy boolean NOT NULL,
    catalog_stamp text,
    last_error text NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);
CREATE INDEX _follow_failure_queue_id_relation_idx ON rowpost._follow_failure USING btree (queue_id, relation);

CREATE TABLE rowpost._grant (
    id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    role text NOT NULL,
    access text NOT NULL,
    queue_id integer,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._history (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean NOT NULL DEFAULT false,
    route text
);

CREATE TABLE rowpost._history_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer,
    last_error text,
    outcome "char" NOT NULL,
    slot smallint NOT NULL,
    processed_at timestamp with time zone NOT NULL,
    context text,
    replayed boolean NOT NULL DEFAULT false,
    route text
) PARTITION BY LIST (slot);
CREATE INDEX _history_1_route_idx ON ONLY rowpost._history_1 USING btree (route) WHERE (route IS NOT NULL);

CREATE TABLE rowpost._installation (
    only_row boolean NOT NULL DEFAULT true,
    version integer NOT NULL,
    oldest_worker integer NOT NULL,
    upgrade_step text,
    CHECK (only_row),
    PRIMARY KEY (only_row)
);

CREATE TABLE rowpost._lane (
    lane smallint NOT NULL,
    abandoned boolean NOT NULL DEFAULT false,
    crashes integer NOT NULL DEFAULT 0,
    suspect_rows integer NOT NULL DEFAULT 0
);

CREATE TABLE rowpost._lane_1 (
    lane smallint NOT NULL,
    abandoned boolean NOT NULL DEFAULT false,
    crashes integer NOT NULL DEFAULT 0,
    suspect_rows integer NOT NULL DEFAULT 0,
    PRIMARY KEY (lane)
);

CREATE TABLE rowpost._left_out (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    reason text NOT NULL,
    relation regclass,
    schema_name text,
    table_name text,
    CHECK (((table_name IS NULL) = (relation IS NOT NULL))),
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE,
    UNIQUE (queue_id, relation, reason),
    UNIQUE (queue_id, schema_name, table_name, reason),
    CHECK ((reason = ANY (ARRAY['excepted'::text, 'uncaptured'::text, 'replaced'::text, 'detached'::text, 'admitted'::text])))
);

CREATE TABLE rowpost._lent_schema (
    schema_name text NOT NULL,
    PRIMARY KEY (schema_name)
);

CREATE TABLE rowpost._lent_sequence (
    sequence regclass NOT NULL,
    PRIMARY KEY (sequence)
);

CREATE TABLE rowpost._link (
    id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    capture_id integer NOT NULL,
    base_table regclass NOT NULL,
    query text NOT NULL,
    derived boolean NOT NULL,
    columns text[] NOT NULL,
    joins regclass[] NOT NULL,
    granted text[] NOT NULL DEFAULT '{}'::text[],
    last_error text,
    UNIQUE (capture_id, base_table),
    FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE,
    PRIMARY KEY (id)
);

CREATE TABLE rowpost._new_copy (
    capture_id integer NOT NULL,
    is_renamed boolean NOT NULL DEFAULT false,
    is_held boolean NOT NULL DEFAULT false,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id)
);

CREATE TABLE rowpost._new_partition (
    capture_id integer NOT NULL,
    partition oid NOT NULL,
    name text NOT NULL,
    is_creator boolean NOT NULL,
    row_place tid,
    row_xmin text,
    row_cmin text
);

CREATE TABLE rowpost._open_view_part (
    capture_id integer NOT NULL,
    part bigint NOT NULL,
    ids_at_opening bigint NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id, part)
);

CREATE TABLE rowpost._parked (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer NOT NULL DEFAULT 0,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean NOT NULL DEFAULT false,
    route text,
    receipt text,
    lease_ends_at timestamp with time zone,
    cause text,
    advice text,
    fix text,
    CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = 'retrying'::text) OR (reason = ANY (ARRAY['released'::text, 'slow_request'::text]))))
END),
    CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = ANY (ARRAY['slow_request'::text, 'received'::text, 'acknowledged'::text]))
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'lease_ended'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text, 'endpoint_disabled'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);

CREATE TABLE rowpost._parked_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL,
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    attempts integer NOT NULL DEFAULT 0,
    last_error text,
    status text NOT NULL,
    next_attempt_at timestamp with time zone,
    context text,
    reason text NOT NULL,
    replayed boolean NOT NULL DEFAULT false,
    route text,
    receipt text,
    lease_ends_at timestamp with time zone,
    cause text,
    advice text,
    fix text,
    PRIMARY KEY (id),
    CHECK (
CASE
    WHEN ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL)) THEN true
    ELSE ((next_attempt_at IS NOT NULL) = ((status = 'retrying'::text) OR (reason = ANY (ARRAY['released'::text, 'slow_request'::text]))))
END),
    CHECK (
CASE status
    WHEN 'pending'::text THEN (reason = ANY (ARRAY['released'::text, 'covered'::text, 'replay'::text]))
    WHEN 'leased'::text THEN (reason = ANY (ARRAY['slow_request'::text, 'received'::text, 'acknowledged'::text]))
    WHEN 'retrying'::text THEN (reason = ANY (ARRAY['error'::text, 'lease_ended'::text, 'suspected'::text, 'undecided'::text, 'missing_row'::text, 'route_down'::text, 'sink_busy'::text]))
    WHEN 'failed'::text THEN (reason = ANY (ARRAY['rejected'::text, 'attempts_spent'::text, 'endpoint_disabled'::text]))
    WHEN 'held'::text THEN (reason = 'behind_key'::text)
    ELSE false
END)
);
CREATE INDEX _parked_1_key_hash_id_idx ON rowpost._parked_1 USING btree (key_hash, id);
CREATE INDEX _parked_1_lane_next_attempt_at_id_idx ON rowpost._parked_1 USING btree (lane, next_attempt_at, id);
CREATE INDEX _parked_1_route_next_attempt_at_key_hash_idx ON rowpost._parked_1 USING btree (route, next_attempt_at, key_hash) WHERE ((reason = ANY (ARRAY['route_down'::text, 'sink_busy'::text])) AND (route IS NOT NULL));
CREATE INDEX _parked_1_reason_idx ON rowpost._parked_1 USING btree (reason) WHERE (reason = ANY (ARRAY['slow_request'::text, 'sink_busy'::text, 'suspected'::text, 'undecided'::text]));
CREATE INDEX _parked_1_key_hash_idx ON rowpost._parked_1 USING btree (key_hash) WHERE (status = 'leased'::text);
CREATE INDEX _parked_1_key_hash_idx1 ON rowpost._parked_1 USING btree (key_hash) WHERE (reason = 'behind_key'::text);
CREATE INDEX _parked_1_route_status_next_attempt_at_idx ON rowpost._parked_1 USING btree (route, status, next_attempt_at) WHERE (route IS NOT NULL);

CREATE TABLE rowpost._pending (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text
);

CREATE TABLE rowpost._pending_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    part bigint,
    PRIMARY KEY (lane, id, captured_at)
);
CREATE INDEX _pending_1_part_abs_id_idx ON rowpost._pending_1 USING btree (part, abs(lane), id);

CREATE TABLE rowpost._producer (
    id uuid NOT NULL,
    queue_id integer NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);
CREATE INDEX _producer_queue_id_idx ON rowpost._producer USING btree (queue_id);

CREATE TABLE rowpost._queue (
    id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    name text NOT NULL,
    uid uuid NOT NULL DEFAULT gen_random_uuid(),
    lanes integer NOT NULL,
    keep_processed interval NOT NULL,
    paused boolean NOT NULL DEFAULT false,
    history_slot smallint NOT NULL DEFAULT 1,
    outage text,
    outage_since timestamp with time zone,
    sink_is_copy boolean,
    sink_keeps_transactions boolean,
    sink_needs_key boolean,
    outage_fix text,
    repair text NOT NULL DEFAULT 'keep_extra'::text,
    UNIQUE (name),
    PRIMARY KEY (id),
    CHECK ((repair = ANY (ARRAY['exact'::text, 'keep_extra'::text, 'off'::text])))
);

CREATE TABLE rowpost._remembered (
    capture_id integer NOT NULL,
    digest bytea NOT NULL,
    image rowpost._image NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id, digest)
);

CREATE TABLE rowpost._repair (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    capture_id integer NOT NULL,
    kind text NOT NULL,
    cause text NOT NULL,
    suspicions bigint[] NOT NULL DEFAULT '{}'::bigint[],
    scope text NOT NULL,
    state text NOT NULL DEFAULT 'running'::text,
    phase text NOT NULL,
    paced boolean NOT NULL DEFAULT false,
    step bigint NOT NULL DEFAULT 0,
    next_step_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    "position" text[],
    range_rows integer NOT NULL DEFAULT 1000,
    most_differed boolean NOT NULL DEFAULT false,
    awaited_id bigint,
    writers bigint[],
    by_text boolean NOT NULL DEFAULT false,
    rows_estimated bigint,
    rows_read bigint NOT NULL DEFAULT 0,
    rows_in_copy bigint,
    rows_extra bigint NOT NULL DEFAULT 0,
    rows_withheld bigint NOT NULL DEFAULT 0,
    rows_allowed bigint NOT NULL DEFAULT 0,
    rows_different bigint NOT NULL DEFAULT 0,
    rows_repaired bigint NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    last_error text,
    started_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    finished_at timestamp with time zone,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    CHECK ((kind = ANY (ARRAY['repair'::text, 'check'::text, 'recheck'::text, 'refresh'::text]))),
    CHECK ((phase = ANY (ARRAY['alter'::text, 'await_earlier'::text, 'find_extra'::text, 'compare'::text, 'resend'::text, 'delete'::text, 'await_own'::text]))),
    PRIMARY KEY (id),
    CHECK ((scope = ANY (ARRAY['schema'::text, 'rows'::text, 'extra_rows'::text]))),
    CHECK ((state = ANY (ARRAY['running'::text, 'waiting'::text, 'done'::text, 'cancelled'::text])))
);
CREATE INDEX _repair_capture_id_id_idx ON rowpost._repair USING btree (capture_id, id);
CREATE INDEX _repair_queue_id_paced_next_step_at_idx ON rowpost._repair USING btree (queue_id, paced, next_step_at) WHERE (state = ANY (ARRAY['running'::text, 'waiting'::text]));

CREATE TABLE rowpost._repair_key (
    repair_id bigint NOT NULL,
    op "char" NOT NULL,
    digest uuid NOT NULL,
    key jsonb NOT NULL,
    event_id bigint,
    CHECK (((event_id IS NOT NULL) = (op = 'd'::"char"))),
    CHECK ((op = ANY (ARRAY['r'::"char", 'd'::"char"]))),
    PRIMARY KEY (repair_id, op, digest),
    FOREIGN KEY (repair_id) REFERENCES rowpost._repair(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._replay (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    started_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    cancelled boolean NOT NULL DEFAULT false,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._scheduled (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    deliver_at timestamp with time zone NOT NULL
);

CREATE TABLE rowpost._scheduled_1 (
    id bigint NOT NULL,
    key_hash bigint NOT NULL,
    txid bigint NOT NULL,
    captured_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    capture_id integer,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    key rowpost._image NOT NULL,
    image rowpost._image NOT NULL,
    was rowpost._image,
    backfill_id bigint,
    context text,
    deliver_at timestamp with time zone NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX _scheduled_1_lane_deliver_at_id_idx ON rowpost._scheduled_1 USING btree (lane, deliver_at, id);
CREATE INDEX _scheduled_1_key_hash_deliver_at_id_idx ON rowpost._scheduled_1 USING btree (key_hash, deliver_at, id);

CREATE TABLE rowpost._seal (
    queue_id integer NOT NULL,
    sealed_slots smallint[] NOT NULL DEFAULT '{}'::smallint[],
    open_parts bigint[] NOT NULL,
    last_part bigint,
    bytes_before_part bigint,
    PRIMARY KEY (queue_id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._seen_definition (
    capture_id integer NOT NULL,
    kind text NOT NULL,
    subject text NOT NULL,
    id uuid NOT NULL,
    name text NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    CHECK ((kind = ANY (ARRAY['constraint'::text, 'key'::text, 'not_null'::text, 'generated'::text, 'partitioned'::text, 'partition'::text, 'view'::text, 'label'::text, 'attribute'::text]))),
    PRIMARY KEY (capture_id, kind, subject, id, name)
);

CREATE TABLE rowpost._segment (
    queue_id integer NOT NULL,
    kind text NOT NULL,
    slot smallint NOT NULL,
    turned_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    CHECK ((kind = ANY (ARRAY['pending'::text, 'history'::text]))),
    PRIMARY KEY (queue_id, kind, slot),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._shape (
    id integer NOT NULL GENERATED ALWAYS AS IDENTITY,
    capture_id integer NOT NULL,
    first_seq bigint NOT NULL,
    shape jsonb NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (id)
);
CREATE INDEX _shape_capture_id_id_idx ON rowpost._shape USING btree (capture_id, id);

CREATE TABLE rowpost._since_crash (
    only_row boolean NOT NULL DEFAULT true,
    id uuid NOT NULL DEFAULT gen_random_uuid(),
    CHECK (only_row),
    PRIMARY KEY (only_row)
);

CREATE TABLE rowpost._stale (
    id bigint NOT NULL DEFAULT nextval('rowpost._event_id'::regclass),
    captured_at timestamp with time zone NOT NULL,
    backfill_id bigint,
    capture_id integer NOT NULL,
    size integer NOT NULL,
    lane smallint NOT NULL,
    op "char" NOT NULL,
    is_bulk boolean NOT NULL,
    keys text[] NOT NULL,
    part bigint NOT NULL,
    txid bigint NOT NULL DEFAULT txid_current(),
    PRIMARY KEY (id)
);
CREATE INDEX _stale_part_capture_id_is_bulk_id_idx ON rowpost._stale USING btree (part, capture_id, is_bulk, id);

CREATE TABLE rowpost._subscription (
    id bigint NOT NULL GENERATED ALWAYS AS IDENTITY,
    queue_id integer NOT NULL,
    type text NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY (queue_id) REFERENCES rowpost._queue(id) ON DELETE CASCADE
);

CREATE TABLE rowpost._suspicion (
    id bigint NOT NULL DEFAULT uuid_hash_extended(gen_random_uuid(), (0)::bigint),
    capture_id integer NOT NULL,
    reason text NOT NULL,
    noted_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    scope text NOT NULL DEFAULT 'extra_rows'::text,
    PRIMARY KEY (id)
);
CREATE INDEX _suspicion_capture_id_idx ON rowpost._suspicion USING btree (capture_id);

CREATE TABLE rowpost._unexplained_key (
    capture_id integer NOT NULL,
    digest uuid NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id, digest)
);

CREATE TABLE rowpost._view (
    capture_id integer NOT NULL,
    definition text NOT NULL,
    search_path text NOT NULL,
    last_error text,
    time_zone text NOT NULL DEFAULT 'UTC'::text,
    settings jsonb NOT NULL DEFAULT '{}'::jsonb,
    remember text[] NOT NULL DEFAULT '{}'::text[],
    FOREIGN KEY (capture_id) REFERENCES rowpost._capture(id) ON DELETE CASCADE,
    PRIMARY KEY (capture_id)
);

CREATE TABLE rowpost._view_failure (
    id bigint NOT NULL DEFAULT nextval('rowpost._event_id'::regclass),
    capture_id integer NOT NULL,
    link_id integer,
    key_text text,
    backfill_id bigint,
    image rowpost._image NOT NULL,
    txid bigint NOT NULL DEFAULT txid_current(),
    captured_at timestamp with time zone NOT NULL DEFAULT clock_timestamp(),
    last_error text NOT NULL,
    FOREIGN KEY (capture_id) REFERENCES rowpost._view(capture_id) ON DELETE CASCADE,
    FOREIGN KEY (link_id) REFERENCES rowpost._link(id) ON DELETE CASCADE,
    PRIMARY KEY (id)
);
CREATE INDEX _view_failure_capture_id_idx ON rowpost._view_failure USING btree (capture_id);
CREATE INDEX _view_failure_key_text_idx ON rowpost._view_failure USING hash (key_text);

CREATE VIEW rowpost._all_events (
    queue_id integer,
    queue text,
    status text,
    id bigint,
    op "char",
    capture_id integer,
    key rowpost._image,
    image rowpost._image,
    was rowpost._image,
    txid bigint,
    captured_at timestamp with time zone,
    attempts integer,
    last_error text,
    next_attempt_at timestamp with time zone,
    processed_at timestamp with time zone,
    backfill_id bigint,
    context text,
    replayed boolean,
    reason text,
    route text,
    cause text
);

CREATE VIEW rowpost._endpoint_state (
    queue_id integer,
    route text,
    url text,
    types text[],
    state text,
    failing_since timestamp with time zone,
    last_error text,
    last_success_at timestamp with time zone
);

-- Each backfill: running, done (no row of it is still pending), failed or cancelled.
CREATE VIEW rowpost.backfills (
    id bigint,
    queue text,
    source text,
    state text,
    rows_sent bigint,
    rows_estimated bigint,
    last_error text,
    started_at timestamp with time zone,
    filter text,
    rows_failed bigint,
    share_done double precision,
    rows_waiting bigint
);

-- Each captured table or view with its options. enabled says whether all its triggers exist and are enabled.
CREATE VIEW rowpost.captures (
    queue text,
    source text,
    columns text[],
    except_columns text[],
    filter text,
    key text[],
    always boolean,
    enabled boolean,
    send_new_columns boolean,
    verified_at timestamp with time zone,
    rows_extra bigint,
    remember text[]
);

-- Each customer's endpoint, and whether it is active, failing or disabled. It shows no secret or header.
CREATE VIEW rowpost.endpoints (
    queue text,
    route text,
    url text,
    types text[],
    state text,
    waiting bigint,
    failing_since timestamp with time zone,
    last_error text,
    last_success_at timestamp with time zone
);

-- Every event, from pending to the end of keep_processed. Set the status of a parked one to pending or discarded.
CREATE VIEW rowpost.events (
    id bigint,
    queue text,
    status text,
    op text,
    source text,
    key jsonb,
    before jsonb,
    after jsonb,
    txid bigint,
    captured_at timestamp with time zone,
    attempts integer,
    last_error text,
    next_attempt_at timestamp with time zone,
    processed_at timestamp with time zone,
    context jsonb,
    replayed boolean,
    reason text,
    route text,
    cause text
);

-- For each table beneath a captured view, the query that finds the keys which a change can affect.
CREATE VIEW rowpost.links (
    queue text,
    source text,
    base_table text,
    query text,
    derived boolean,
    time_zone text
);

-- What is wrong now. Run fix first, and next_step once the cause is mended. alternative gives up instead. It shows no row data.
CREATE VIEW rowpost.problems (
    severity text,
    queue text,
    problem text,
    fix text,
    fix_kind text,
    next_step text,
    alternative text
);

-- Each queue's depth, oldest age and size. Past 512 MB of backlog, pending is an estimate.
CREATE VIEW rowpost.queues (
    queue text,
    paused boolean,
    lanes integer,
    pending bigint,
    retrying bigint,
    held bigint,
    failed bigint,
    oldest_pending_age interval,
    bytes bigint,
    keep_processed interval,
    outage text,
    views text[],
    unbuilt bigint,
    replaying boolean,
    awaiting_route bigint,
    leased bigint,
    repair text,
    applying bigint,
    applied bigint,
    scheduled bigint,
    endpoints_failing bigint,
    endpoints_disabled bigint,
    endpoints bigint
);

-- The last repairs of each copied table: running, waiting for an operator, done or cancelled.
CREATE VIEW rowpost.repairs (
    queue text,
    source text,
    cause text,
    state text,
    share_done double precision,
    rows_repaired bigint,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    rows_extra bigint,
    last_error text
);

-- The types that publish emits to each queue.
CREATE VIEW rowpost.subscriptions (
    queue text,
    type text
);

-- Lets the sink write to a table of the target that had rows before its source was captured by a worker, or renamed. Returns whether it was waiting.
CREATE FUNCTION rowpost.accept_copy(queue text, source regclass) RETURNS boolean;

-- Marks received events as processed. Returns how many receipts were still good.
CREATE FUNCTION rowpost.ack(queue text, receipts text[]) RETURNS bigint;

-- Sets how long a queue keeps its processed events, or how workers repair its copy. What is left out stays as it is.
CREATE FUNCTION rowpost.alter_queue(queue text, keep_processed interval DEFAULT NULL::interval, repair text DEFAULT NULL::text) RETURNS void;

-- Asks workers to send the existing rows of one captured table, or of all; with a filter, only those that meet it. Returns an id for each.
CREATE FUNCTION rowpost.backfill(queue text, source regclass DEFAULT NULL::regclass, filter text DEFAULT NULL::text) RETURNS SETOF bigint;

-- Discards these scheduled events, and returns how many.
CREATE FUNCTION rowpost.cancel(queue text, ids bigint[]) RETURNS bigint;

-- Discards the scheduled events of a type and a key, and returns how many.
CREATE FUNCTION rowpost.cancel(queue text, type text, key text) RETURNS bigint;

-- Stops a running backfill. The rows that it has queued are still delivered.
CREATE FUNCTION rowpost.cancel_backfill(id bigint) RETURNS void;

-- Ends a repair and forgets its cause. The copy keeps its extra rows, which a check then reports.
CREATE FUNCTION rowpost.cancel_repair(queue text, source regclass) RETURNS void;

-- Ends a queue's replay, and returns how many events it won't send. A key that has had part of it gets its newest event again.
CREATE FUNCTION rowpost.cancel_replay(queue text) RETURNS bigint;

-- Installs the triggers that write a table's changes to a queue. Repeating it is harmless; other options need replace.
CREATE FUNCTION rowpost.capture(queue text, source regclass, columns text[] DEFAULT NULL::text[], except_columns text[] DEFAULT NULL::text[], filter text DEFAULT NULL::text, key text[] DEFAULT NULL::text[], always boolean DEFAULT NULL::boolean, replace boolean DEFAULT false, send_new_columns boolean DEFAULT NULL::boolean) RETURNS void;

-- Captures every table of a schema that it can, and has workers capture later ones. Returns a row for each, with the reason if it was not captured now.
CREATE FUNCTION rowpost.capture_schema(queue text, schema text, except_tables text[] DEFAULT '{}'::text[], follow boolean DEFAULT NULL::boolean) RETURNS TABLE(source text, captured boolean, reason text);

-- Keeps a queue's destination equal to a view, by triggers on its tables. Returns the links. Repeating it is harmless.
CREATE FUNCTION rowpost.capture_view(queue text, source regclass, key text[], links jsonb DEFAULT NULL::jsonb, replace boolean DEFAULT false, time_zone text DEFAULT NULL::text, always boolean DEFAULT NULL::boolean, remember text[] DEFAULT NULL::text[]) RETURNS TABLE(base_table text, query text, derived boolean);

-- Lets a waiting repair delete the rows that only the copy has. Returns how many it may delete; if it finds more, it waits again.
CREATE FUNCTION rowpost.confirm_repair(queue text, source regclass) RETURNS bigint;

-- Creates a queue. Repeating it is harmless. Lanes are fixed; a keep_processed of 0 keeps no history.
CREATE FUNCTION rowpost.create_queue(queue text, lanes integer DEFAULT 16, keep_processed interval DEFAULT '01:00:00'::interval, repair text DEFAULT 'exact'::text) RETURNS void;

-- Sends an endpoint nothing more. Its events fail, and are kept for enable_endpoint.
CREATE FUNCTION rowpost.disable_endpoint(queue text, route text) RETURNS void;

-- Discards failed, retrying, leased, held or scheduled events, and returns how many. Events that were held behind them become pending.
CREATE FUNCTION rowpost.discard(queue text, ids bigint[]) RETURNS bigint;

-- Removes an endpoint and its secrets. Its undelivered events are skipped.
CREATE FUNCTION rowpost.drop_endpoint(queue text, route text) RETURNS void;

-- Drops a queue with its triggers and history. Undelivered events need force.
CREATE FUNCTION rowpost.drop_queue(queue text, force boolean DEFAULT false) RETURNS void;

-- Queues an application's own event in its transaction, for stream sinks and consumers. Returns its id.
CREATE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb) RETURNS bigint;

-- The same, but the event is scheduled until deliver_at.
CREATE FUNCTION rowpost.emit(queue text, type text, key text, payload jsonb, deliver_at timestamp with time zone) RETURNS bigint;

-- Enables an endpoint, and requeues its failed and retrying events. Returns how many.
CREATE FUNCTION rowpost.enable_endpoint(queue text, route text) RETURNS bigint;

-- Lets leases end this long from now. Returns how many receipts were still good.
CREATE FUNCTION rowpost.extend_lease(queue text, receipts text[], lease interval) RETURNS bigint;

-- Gives an existing role admin, worker, operator, monitor, emitter or consumer access, on one queue or on all.
CREATE FUNCTION rowpost.grant_access(role text, access text, queue text DEFAULT NULL::text) RETURNS void;

-- Frees space, follows DDL and builds views, for queues that have no worker. Call it outside a transaction, every few seconds.
CREATE FUNCTION rowpost.maintain() RETURNS ;

-- Has received events retried, or failed after twelve attempts. Returns how many receipts were still good.
CREATE FUNCTION rowpost.nack(queue text, receipts text[], error text, retry_in interval DEFAULT NULL::interval) RETURNS bigint;

-- Stops delivery once the current batches end. Capture goes on.
CREATE FUNCTION rowpost.pause(queue text) RETURNS void;

-- Emits an event to each queue that has subscribed to its type, and returns how many those are.
CREATE FUNCTION rowpost.publish(type text, key text, payload jsonb, deliver_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS integer;

-- Drops all events and history of a queue, and frees their space. The copy then needs repair.
CREATE FUNCTION rowpost.purge(queue text) RETURNS void;

-- Leases a queue's next events, at most one of a key. Returns the columns of rowpost.events, and a receipt for ack or nack.
CREATE FUNCTION rowpost.receive(queue text, max_events integer DEFAULT 100, lease interval DEFAULT '00:00:30'::interval) RETURNS SETOF rowpost._received;

-- Sends processed and skipped events from history again, with their first ids, and returns how many. It needs since or ids.
CREATE FUNCTION rowpost.replay(queue text, since timestamp with time zone DEFAULT NULL::timestamp with time zone, until timestamp with time zone DEFAULT NULL::timestamp with time zone, source text DEFAULT NULL::text, ids bigint[] DEFAULT NULL::bigint[], route text DEFAULT NULL::text) RETURNS bigint;

-- Makes all failed and retrying events pending, with the events held behind them, and resets their attempts. Returns how many.
CREATE FUNCTION rowpost.requeue(queue text) RETURNS bigint;

-- Makes these failed or retrying events pending, with the events held behind them, and resets their attempts. Returns how many.
CREATE FUNCTION rowpost.requeue(queue text, ids bigint[]) RETURNS bigint;

-- Requeues the failed and retrying events of one route, or those of them that are in ids. Returns how many.
CREATE FUNCTION rowpost.requeue(queue rowpost._queue_name, ids bigint[] DEFAULT NULL::bigint[], route text DEFAULT NULL::text) RETURNS bigint;

-- Lets workers deliver a paused queue again.
CREATE FUNCTION rowpost.resume(queue text) RETURNS void;

-- Takes an access level from a role, on one queue or on all.
CREATE FUNCTION rowpost.revoke_access(role text, access text, queue text DEFAULT NULL::text) RETURNS void;

-- Gives an endpoint a new secret, and returns it. During the overlap, requests are also signed with the old one.
CREATE FUNCTION rowpost.rotate_endpoint_secret(queue text, route text, overlap interval DEFAULT '24:00:00'::interval) RETURNS text;

-- Adds or changes the endpoint of a route. What is left out stays as it is. Returns the secret if it has made one.
CREATE FUNCTION rowpost.set_endpoint(queue text, route text, url text DEFAULT NULL::text, secret text DEFAULT NULL::text, types text[] DEFAULT NULL::text[], headers jsonb DEFAULT NULL::jsonb) RETURNS text;

-- Has publish emit these types to a queue. A type may end in *. Repeating it is harmless.
CREATE FUNCTION rowpost.subscribe(queue text, types text[]) RETURNS void;

-- Turns an event's before, after or key into a row of its table: to_row(NULL::orders, after).
CREATE FUNCTION rowpost.to_row(of_table anyelement, texts jsonb) RETURNS anyelement;

-- Removes the triggers of a table or view; queued events stay. With a NULL source, forgets the captured tables that were dropped.
CREATE FUNCTION rowpost.uncapture(queue text, source regclass) RETURNS void;

-- Ends these subscriptions of a queue. Its queued and scheduled events stay.
CREATE FUNCTION rowpost.unsubscribe(queue text, types text[]) RETURNS void;
