package dev.slipway.standalone;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.slipway.orchestrator.environment.Applier;
import dev.slipway.orchestrator.state.UnitOfWork;
import org.apache.avro.generic.GenericContainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** These rules live here because this is the one module that sees all the others. */
class ArchitectureTest {

    private static final JavaClasses SLIPWAY = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.slipway");

    @Test
    void theServicesShareNothingButTheirLibraries() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .layer("trust")
                .definedBy("dev.slipway.trust..")
                .layer("schemas")
                .definedBy("dev.slipway.schemas..")
                .layer("telemetry")
                .definedBy("dev.slipway.telemetry..")
                .layer("delta")
                .definedBy("dev.slipway.delta..")
                .layer("origin")
                .definedBy("dev.slipway.origin..")
                .layer("model")
                .definedBy("dev.slipway.model..")
                .layer("gateway")
                .definedBy("dev.slipway.gateway..")
                .layer("orchestrator")
                .definedBy("dev.slipway.orchestrator..")
                .layer("node")
                .definedBy("dev.slipway.node..")
                .layer("proxy")
                .definedBy(resideInAPackage("dev.slipway.proxy..").and(resideOutsideOfPackage("dev.slipway.proxy.api")))
                .layer("proxy's API")
                .definedBy("dev.slipway.proxy.api")
                .layer("cli")
                .definedBy("dev.slipway.cli..")
                .layer("embedded")
                .definedBy("dev.slipway.embedded..")
                .layer("standalone")
                .definedBy("dev.slipway.standalone..")
                .whereLayer("gateway")
                .mayOnlyAccessLayers("schemas", "telemetry", "trust", "delta", "origin", "model")
                .whereLayer("orchestrator")
                .mayOnlyAccessLayers("schemas", "telemetry")
                .whereLayer("node")
                .mayOnlyAccessLayers("schemas", "telemetry", "trust", "delta", "origin", "proxy's API")
                .whereLayer("proxy")
                .mayOnlyAccessLayers("proxy's API")
                .whereLayer("proxy's API")
                .mayNotAccessAnyLayer()
                .whereLayer("trust")
                .mayNotAccessAnyLayer()
                .whereLayer("schemas")
                .mayOnlyAccessLayers("trust")
                .whereLayer("telemetry")
                .mayNotAccessAnyLayer()
                .whereLayer("delta")
                .mayNotAccessAnyLayer()
                .whereLayer("origin")
                .mayOnlyAccessLayers("schemas", "trust")
                .whereLayer("model")
                .mayOnlyAccessLayers("schemas")
                .whereLayer("cli")
                .mayOnlyAccessLayers("trust", "delta", "model")
                .whereLayer("embedded")
                .mayNotAccessAnyLayer()
                .ensureAllClassesAreContainedInArchitecture()
                .check(SLIPWAY);
    }

    @ParameterizedTest
    @ValueSource(strings = {"gateway", "orchestrator", "node", "proxy"})
    void thePackagesOfAServiceFormNoCycle(String service) {
        slices().matching("dev.slipway." + service + ".(*)..")
                .should()
                .beFreeOfCycles()
                .check(SLIPWAY);
    }

    @Test
    void theOrchestratorsCoreKnowsNothingOfAvroSpringOrKafka() {
        noClasses()
                .that()
                .resideInAPackage("dev.slipway.orchestrator.*..")
                .and()
                .resideOutsideOfPackages("dev.slipway.orchestrator.store", "dev.slipway.orchestrator.streams")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "org.apache.avro..",
                        "org.springframework..",
                        "org.apache.kafka..",
                        "io.micrometer..",
                        "io.opentelemetry..",
                        "dev.slipway.telemetry..")
                .orShould()
                .dependOnClassesThat()
                .areAssignableTo(GenericContainer.class)
                .check(SLIPWAY);
    }

    @Test
    void controllersAndTheReconcilerChangeNothing() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.slipway.orchestrator.reconcile",
                        "dev.slipway.orchestrator.controller..",
                        "dev.slipway.orchestrator.placement")
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Applier.class, UnitOfWork.class)
                .check(SLIPWAY);
    }

    @Test
    void theCommandLineClientSpeaksHttpAndHasNoSpring() {
        noClasses()
                .that()
                .resideInAPackage("dev.slipway.cli..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("org.springframework..", "org.apache.kafka..")
                .check(SLIPWAY);
    }

    @Test
    void everyPackageIsNamedForItsJob() {
        noClasses()
                .should()
                .resideInAnyPackage("..common..", "..util..", "..utils..")
                .check(SLIPWAY);
    }
}
