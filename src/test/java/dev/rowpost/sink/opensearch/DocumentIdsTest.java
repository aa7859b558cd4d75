package dev.rowpost.sink.opensearch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.rowpost.api.ConfigurationException;
import dev.rowpost.api.Options;
import dev.rowpost.api.Table;
import dev.rowpost.sink.IdTemplate;
import dev.rowpost.sink.RowIds;
import dev.rowpost.testing.TestEvents;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.MissingNode;

class DocumentIdsTest {
    private static final Table PAIRS = TestEvents.table("shop", "Pairs", "a text", "b text", "note text")
            .withKey("a", "b")
            .table();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {key}                  | ["x-y","5%"]
            {a}-{b}                | x%2Dy-5%
            {b}:{a}                | 5%25:x-y
            {schema}.{table}:{key} | shop.Pairs:["x-y","5%"]
            """)
    void aKeysIdNeverChanges(String template, String id) {
        assertThat(ids(template).of(List.of("x-y", "5%"))).isEqualTo(id);
    }

    @Test
    void anIdOver512BytesIsHashedBetweenItsFixedEnds() {
        assertThat(ids("p-{a}:{b}!").of(List.of("k".repeat(600), "1")))
                .isEqualTo("p-rowpost-sha256-1f99612de16fb7b4106ce6f8605600dde072462b5b19d2995db765f976c9da2f!");
    }

    @Test
    void aColumnCalledKeyOrTableLeavesThosePlaceholdersAlone() {
        Table cells = TestEvents.table("shop", "cells", "key text", "table text")
                .withKey("key", "table")
                .table();

        assertThat(new IdTemplate(new Options("sink", Map.of("id", "{table}:{key}")), "id", "document")
                        .bind(cells)
                        .of(List.of("a", "b")))
                .isEqualTo("cells:[\"a\",\"b\"]");
    }

    @Property(seed = "5", tries = 500)
    void anIdGivesItsKeyBackSoNoTwoKeysShareOne(
            @ForAll @Chars({'-', '%', '2', 'D', '+', '"', '\\', '\n', 'あ'}) @StringLength(max = 6) String a,
            @ForAll @Chars({'-', '%', '2', 'D', '+', '"', '\\', '\n', 'あ'}) @StringLength(max = 6) String b) {
        for (String template : List.of("{key}", "{a}-{b}", "{b}--{a}-", "{a}+{b}", "{key}\"{a}")) {
            RowIds ids = ids(template);
            assertThat(ids.keyOf(ids.of(List.of(a, b)), MissingNode.getInstance()))
                    .contains(List.of(a, b));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            fixed      | would give every row the same document
            {table}    | leaves out part of the key
            {a}        | leaves out part of the key
            {a}{b}     | needs punctuation
            {a}:{note} | uses {note}, which is not in the key
            {a}:{b     | has a stray brace
            """)
    void refusesATemplateUnderWhichRowsWouldMeetOrLinger(String template, String message) {
        assertThatExceptionOfType(ConfigurationException.class)
                .isThrownBy(() -> ids(template))
                .withMessageStartingWith("sink.id " + message);
    }

    private static RowIds ids(String template) {
        return new IdTemplate(new Options("sink", Map.of("id", template)), "id", "document").bind(PAIRS);
    }
}
