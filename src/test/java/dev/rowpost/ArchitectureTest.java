package dev.rowpost;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .importUrl(Rowpost.class.getProtectionDomain().getCodeSource().getLocation());

    @ParameterizedTest
    @CsvSource({
        "api, api",
        "event, event api",
        "event.shape, event.shape event.json api",
        "event.json, event.json api",
        "postgres, postgres api",
        "schema, schema postgres api",
        "endpoint, endpoint api",
        "queue, queue schema postgres endpoint event api",
        "transform, transform endpoint api",
        "worker, worker verify transform queue postgres endpoint event api",
        "sink, sink transform postgres endpoint event api",
        "sink.handler, sink.handler api"
    })
    void dependenciesPointOneWay(String name, String allowed) {
        String[] packages = Stream.of(allowed.split(" ", -1))
                .map(one -> "dev.rowpost." + one + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("dev.rowpost." + name + "..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAPackage("dev.rowpost..")
                        .and(JavaClass.Predicates.resideOutsideOfPackages(packages)))
                .check(PRODUCT);
    }

    @Test
    void thereIsNoCycleAndNoSinkKnowsAnother() {
        slices().matching("dev.rowpost.(*)..").should().beFreeOfCycles().check(PRODUCT);

        slices().matching("dev.rowpost.sink.(*)..")
                .should()
                .notDependOnEachOther()
                .ignoreDependency(
                        DescribedPredicate.alwaysTrue(),
                        JavaClass.Predicates.resideInAnyPackage("dev.rowpost.sink.http", "dev.rowpost.sink.broker"))
                .check(PRODUCT);
    }

    @Test
    void onlyTheSpringPackageNeedsSpring() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.rowpost.spring")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "dev.rowpost.spring")
                .check(PRODUCT);
    }

    @Test
    void theSpringPackageHasFivePublicTypes() {
        classes()
                .that()
                .resideInAPackage("dev.rowpost.spring")
                .and()
                .areTopLevelClasses()
                .and()
                .arePublic()
                .should()
                .haveNameMatching(".*\\.(Change|MemoryOutbox|Outbox|RowpostListener|RowpostTester)")
                .check(PRODUCT);
    }

    @Test
    void onlyTheQueueKnowsThePrivateTables() {
        classes()
                .that()
                .resideInAPackage("dev.rowpost.queue.jooq..")
                .should()
                .onlyHaveDependentClassesThat()
                .resideInAPackage("dev.rowpost.queue..")
                .check(PRODUCT);
    }

    @Test
    void thePublicApiShowsNoLibrarysType() {
        classes()
                .that()
                .resideInAnyPackage("dev.rowpost", "dev.rowpost.api")
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("java..", "javax..", "dev.rowpost..", "org.jspecify..", "")
                .check(PRODUCT);
    }
}
