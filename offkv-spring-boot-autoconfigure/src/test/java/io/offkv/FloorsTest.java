package io.offkv;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.stream.Stream;
import org.jspecify.annotations.NullMarked;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each package imports only from the floors below it. */
class FloorsTest {

    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("io.offkv");

    @ParameterizedTest
    @CsvSource({
        "kv, kv",
        "store, store kv",
        "coordination, coordination kv",
        "config, config coordination kv",
        "leader, leader coordination kv",
        "discovery, discovery coordination kv",
        "actuate, actuate config leader discovery coordination kv",
        "autoconfigure, autoconfigure actuate config leader discovery coordination kv"
    })
    void importsOnlyFromBelow(String floor, String allowed) {
        String[] packages = Stream.of(allowed.split(" "))
                .map(name -> "io.offkv." + name + "..")
                .toArray(String[]::new);
        noClasses()
                .that()
                .resideInAPackage("io.offkv." + floor + "..")
                .should()
                .dependOnClassesThat(resideInAPackage("io.offkv..").and(resideOutsideOfPackages(packages)))
                .check(PRODUCT);
    }

    @Test
    void storesDoNotKnowEachOther() {
        slices().matching("io.offkv.store.(*)..")
                .should()
                .notDependOnEachOther()
                .check(PRODUCT);
    }

    @Test
    void theLowerFloorsWorkWithoutSpring() {
        noClasses()
                .that()
                .resideInAnyPackage("io.offkv.kv..", "io.offkv.store..", "io.offkv.coordination..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "io.micrometer..", "reactor..")
                .check(PRODUCT);
    }

    @Test
    void onlyStoresKnowDrivers() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.offkv.store..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.curator..",
                        "org.apache.zookeeper..",
                        "io.etcd..",
                        "com.ecwid..",
                        "org.postgresql..")
                .check(PRODUCT);
    }

    @Test
    void everyPackageIsNullMarked() {
        assertThat(PRODUCT.stream().map(type -> type.getPackage()).distinct())
                .allSatisfy(floor -> assertThat(floor.isAnnotatedWith(NullMarked.class))
                        .as(floor.getName())
                        .isTrue());
    }
}
