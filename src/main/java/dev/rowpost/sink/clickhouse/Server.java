package dev.rowpost.sink.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.rowpost.api.Failure;
import dev.rowpost.api.FailureException;
import dev.rowpost.api.Options;
import dev.rowpost.api.SinkUnavailableException;
import dev.rowpost.api.TableName;
import dev.rowpost.sink.Failures;
import dev.rowpost.sink.http.HttpEndpoint;
import dev.rowpost.sink.http.HttpOptions;
import dev.rowpost.sink.http.HttpReply;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;

/** ClickHouse's HTTP interface. A status of 200 proves nothing there, so each method also reads the body. */
final class Server {
    private static final int ERROR_BYTES = 64 << 10;
    private static final int REPLY_BYTES = 32 << 20;

    /** The first with long-term support that has all the settings which the sink sends. */
    private static final int[] OLDEST_VERSION = {24, 3};

    /** These override the user's profile, so that an answer means that the rows are stored, and a read sees them. */
    private static final String SETTINGS = "wait_end_of_query=1&async_insert=0&insert_distributed_sync=1"
            + "&select_sequential_consistency=1&input_format_with_types_use_header=1&max_partitions_per_insert_block=0"
            + "&distributed_ddl_output_mode=none";

    /** Each row of a result starts with this byte. The text of an error that follows the rows never does. */
    private static final int ROW_MARK = 1;

    private final HttpEndpoint endpoint;
    private final String base;
    private final Duration timeout;

    Server(Options options, Duration timeout) {
        HttpOptions http = new HttpOptions(options, Set.of("content-type"));
        if (http.url().getRawQuery() != null) {
            throw options.invalid("url", "must be the server's address, with nothing after a question mark");
        }
        this.timeout = timeout;
        base = http.url().toString().replaceFirst("/*$", "/?");
        endpoint = new HttpEndpoint(http, timeout);
    }

    /** Sends no setting, since an old server would refuse those before it tells its version. */
    void requireVersion() {
        HttpReply reply = await(send("", text("SELECT version()"), timeout, ERROR_BYTES), Failure.Kind.OUTAGE);
        Matcher version = Pattern.compile("(\\d{1,4})\\.(\\d{1,4})\\S*\\s*").matcher(new String(reply.body(), UTF_8));
        if (!reply.isSuccess() || !version.matches()) {
            throw outage(reply);
        }
        int[] found = {Integer.parseInt(version.group(1)), Integer.parseInt(version.group(2))};
        if (Arrays.compare(found, OLDEST_VERSION) < 0) {
            throw Failures.outage(
                    endpoint + " is ClickHouse " + found[0] + "." + found[1],
                    "Upgrade it to " + OLDEST_VERSION[0] + "." + OLDEST_VERSION[1] + " or later");
        }
    }

    /** Runs a statement that no single event is to blame for, so that any failure is an outage. */
    void execute(String sql, Supplier<Duration> left) {
        finishStatement(send(SETTINGS, text(sql), limit(left), ERROR_BYTES));
    }

    /** Starts a statement that may take hours. The server refuses a second one with this id while the first runs. */
    CompletableFuture<HttpReply> startLong(String sql, String id) {
        return send(SETTINGS + "&query_id=" + URLEncoder.encode(id, UTF_8), text(sql), Duration.ofDays(1), ERROR_BYTES);
    }

    void finishStatement(CompletableFuture<HttpReply> request) {
        HttpReply reply = await(request, Failure.Kind.OUTAGE);
        if (!isDone(reply)) {
            throw outage(reply);
        }
    }

    /** Takes rows with their header, which the server compares with the table's columns. */
    CompletableFuture<HttpReply> startInsert(
            TableName table, List<String> columns, BinaryOutput rows, Supplier<Duration> left) {
        String sql =
                "INSERT INTO " + Sql.name(table) + " (" + Sql.names(columns) + ") FORMAT RowBinaryWithNamesAndTypes";
        // An insert has no two versions of a row, so ClickHouse need not look for any.
        return send(
                SETTINGS + "&optimize_on_insert=0&query=" + URLEncoder.encode(sql, UTF_8),
                rows.entity(),
                limit(left),
                ERROR_BYTES);
    }

    /** Returns once the server has stored the rows. Otherwise it throws a {@link FailureException} of any kind. */
    void finishInsert(CompletableFuture<HttpReply> request) {
        HttpReply reply = await(request, Failure.Kind.PROBABLY_OUTAGE);
        if (!isDone(reply)) {
            throw exception(ServerErrors.of(reply, endpoint.toString()));
        }
    }

    /** Runs {@code SELECT columns rest}, with each column as text. */
    List<List<String>> texts(List<String> columns, String rest, Supplier<Duration> left) {
        List<String> asText = columns.stream().map("toString(%s)"::formatted).toList();
        return select(
                asText,
                rest,
                0,
                left,
                row -> columns.stream().map(column -> row.readString()).toList());
    }

    /** Runs {@code SELECT columns rest}. The result may be some megabytes larger than expected. */
    <T> List<T> select(
            List<String> columns,
            String rest,
            long expectedBytes,
            Supplier<Duration> left,
            Function<BinaryInput, T> reader) {
        HttpEntity sql =
                text("SELECT " + ROW_MARK + ", " + String.join(", ", columns) + " " + rest + " FORMAT RowBinary");
        int maxBytes = (int) Math.min(Integer.MAX_VALUE / 2, expectedBytes + REPLY_BYTES);
        String settings = SETTINGS + "&use_query_cache=0&max_query_size=" + (sql.getContentLength() + ERROR_BYTES);
        HttpReply reply = await(send(settings, sql, limit(left), maxBytes), Failure.Kind.OUTAGE);
        if (reply.body().length == maxBytes) {
            throw Failures.outage(
                    "ClickHouse has much larger rows than the source", "Send them again with rowpost backfill");
        }
        List<T> rows = new ArrayList<>();
        BinaryInput in = new BinaryInput(ByteBuffer.wrap(reply.body()));
        try {
            while (reply.isSuccess()) {
                if (!in.hasMore()) {
                    return rows;
                } else if (in.readByte() != ROW_MARK) {
                    break;
                }
                rows.add(reader.apply(in));
            }
        } catch (BufferUnderflowException e) {
            throw outage(reply);
        }
        throw outage(reply);
    }

    void close() {
        endpoint.close();
    }

    private static boolean isDone(HttpReply reply) {
        return reply.status() == 200 && reply.body().length == 0;
    }

    private Duration limit(Supplier<Duration> left) {
        return Collections.min(List.of(timeout, left.get()));
    }

    private static HttpEntity text(String sql) {
        return new ByteArrayEntity(sql.getBytes(UTF_8), null);
    }

    private CompletableFuture<HttpReply> send(String parameters, HttpEntity body, Duration limit, int maxBytes) {
        return endpoint.send(
                endpoint.request("POST", URI.create(base + parameters), "application/octet-stream")
                        .setEntity(body)
                        .build(),
                limit,
                maxBytes);
    }

    private HttpReply await(CompletableFuture<HttpReply> request, Failure.Kind ifNoAnswer) {
        try {
            return request.join();
        } catch (CompletionException e) {
            Optional<SinkUnavailableException> unreachable = endpoint.unreachable(e);
            if (unreachable.isPresent()) {
                throw unreachable.get();
            }
            boolean late = HttpEndpoint.cause(e) instanceof TimeoutException;
            throw exception(
                    Failure.of(ifNoAnswer, (late ? "no answer in time from " : "no complete answer from ") + endpoint)
                            .withAdvice(
                                    late
                                            ? "Look at ClickHouse's load, or raise the sink's timeout"
                                            : "Look in ClickHouse's log"));
        }
    }

    private SinkUnavailableException outage(HttpReply reply) {
        Failure failure = ServerErrors.of(reply, endpoint.toString());
        return new SinkUnavailableException(failure.withMessage(failure.cause()));
    }

    private static FailureException exception(Failure failure) {
        return failure.kind() == Failure.Kind.OUTAGE
                ? new SinkUnavailableException(failure)
                : new FailureException(failure);
    }
}
