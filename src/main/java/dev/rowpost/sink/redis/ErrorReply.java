package dev.rowpost.sink.redis;

import java.util.Map;
import java.util.Set;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.commands.ProtocolCommand;

/** Redis's error for one command. The first word is a code. The rest differs between releases, and may quote arguments. */
final class ErrorReply {
    /** The sink gives these no row data and no password. */
    private static final Set<ProtocolCommand> SAFE_TO_QUOTE = Set.of(
            Command.PING,
            Command.SELECT,
            Command.INFO,
            Command.MULTI,
            Command.EXEC,
            Command.WATCH,
            Command.WAIT,
            Command.HGETALL,
            Command.HSETNX);

    private static final Map<String, String> MEANINGS = Map.of(
            "OOM", "it is at maxmemory",
            "READONLY", "it is a replica",
            "LOADING", "it is loading its data",
            "BUSY", "it is running a script",
            "MISCONF", "it can't write to its disk",
            "NOREPLICAS", "it has fewer replicas than min-replicas-to-write",
            "NOAUTH", "it needs a password",
            "WRONGPASS", "the user name or the password is wrong",
            "NOPERM", "the user may not run that command, or not on these keys",
            "WRONGTYPE", "the key holds another type");

    private final ProtocolCommand command;
    private final String text;

    ErrorReply(ProtocolCommand command, String text) {
        this.command = command;
        this.text = text;
    }

    boolean is(String code) {
        return code().equals(code);
    }

    private String code() {
        String word = text.split(" ", 2)[0];
        return word.matches("[A-Z]+") ? word : "ERR";
    }

    /** It has no row data and no secret. */
    @Override
    public String toString() {
        String start = "it answered " + command + " with ";
        if (SAFE_TO_QUOTE.contains(command)) {
            return start + text;
        }
        if (command == Command.AUTH && is("ERR")) {
            return start + "ERR: it may have no password set";
        }
        if (command == Command.EVAL && is("NOPERM")) {
            return start + "NOPERM: it is at maxmemory, where deletes need that command";
        }
        return start + code() + (MEANINGS.containsKey(code()) ? ": " + MEANINGS.get(code()) : "");
    }
}
