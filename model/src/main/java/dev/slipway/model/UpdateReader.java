package dev.slipway.model;

import dev.slipway.schemas.plan.Canary;
import dev.slipway.schemas.plan.Lifecycle;
import dev.slipway.schemas.plan.Port;
import dev.slipway.schemas.plan.ProxyMode;
import dev.slipway.schemas.plan.Update;
import dev.slipway.schemas.plan.Volumes;
import dev.slipway.schemas.plan.Wave;
import dev.slipway.schemas.plan.Workload;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code update}, and holds it against the rest of its workload. */
final class UpdateReader {
    private static final int MOST_STEPS = 20;
    private static final Pattern PERCENT = Pattern.compile("(\\d{1,3})\\h*%");

    private UpdateReader() {}

    /** @param workload with its ports, volumes and replicas */
    static Update read(Field field, Workload workload) {
        Section update = field.section(
                "{batch: 1}", List.of("batch", "grace", "settle", "drain", "canary", "waves", "maxFailedNodes"));
        Optional<Field> budget = update.get("maxFailedNodes");
        boolean share = budget.filter(given -> given.node() instanceof Node.Scalar scalar
                        && String.valueOf(scalar.text()).contains("%"))
                .isPresent();
        if (workload.getLifecycle() == Lifecycle.JOB) {
            update.forbid("does not apply to a job", "canary", "waves", "maxFailedNodes");
        } else if (!workload.getEveryNode()) {
            update.forbid("needs 'replicas: all'; any other replica that fails fails its deployment", "maxFailedNodes");
        }
        return new Update(
                update.get("batch")
                        .flatMap(batch -> batch.integer(1, Integer.MAX_VALUE))
                        .orElse(null),
                update.get("grace").flatMap(Field::millis).orElse(Defaults.GRACE_MILLIS),
                update.get("settle").flatMap(Field::millis).orElse(Defaults.SETTLE_MILLIS),
                update.get("drain").flatMap(Field::millis).orElse(Defaults.DRAIN_MILLIS),
                update.get("canary").map(canary -> canary(canary, workload)).orElse(null),
                update.get("waves")
                        .map(waves -> few(
                                waves,
                                waves.list(
                                        "[{nodeLabels: {site: lab}, approve: true}, {share: 10%, bake: 10m}]",
                                        UpdateReader::wave)))
                        .orElse(List.of()),
                budget.filter(given -> !share)
                        .flatMap(given -> given.integer(0, Integer.MAX_VALUE))
                        .orElse(0),
                budget.filter(given -> share)
                        .flatMap(given -> percent(given, 0))
                        .orElse(0));
    }

    private static Canary canary(Field field, Workload workload) {
        Section fields = field.section(
                "{replicas: 1, traffic: 10%, approve: true}", List.of("replicas", "traffic", "approve", "bake"));
        boolean all = fields.get("replicas").filter(WorkloadReader::saysAll).isPresent();
        var canary = new Canary(
                all
                        ? null
                        : fields.get("replicas")
                                .flatMap(replicas -> replicas.integer(
                                        1, workload.getEveryNode() ? Integer.MAX_VALUE : workload.getReplicas()))
                                .orElse(1),
                fields.get("traffic").map(UpdateReader::traffic).orElse(List.of()),
                fields.get("approve").flatMap(Field::bool).orElse(false),
                fields.get("bake").flatMap(Field::positiveMillis).orElse(0L));
        boolean portsKnown = !field.findings().doubts(PlanRules.pathOf(workload) + ".ports");
        if (field.findings().doubts(field.path())) {
            return canary;
        } else if (!Volumes.of(workload).isEmpty()
                || workload.getPorts().values().stream().anyMatch(port -> port.getPublished() != null)) {
            field.fault(
                    "a canary runs beside the old instance, which a volume, a disk or a published port rules out; use 'waves'");
        } else if (!canary.getApprove() && canary.getBakeMillis() == 0) {
            field.fault("expected 'approve: true', a time to 'bake', or both; without either it would go on at once");
        } else if (canary.getBakeMillis() > 0 && canary.getTraffic().equals(List.of(0))) {
            fields.forbid("needs traffic to judge by, and this canary gets none", "bake");
        } else if (portsKnown
                && workload.getPorts().values().stream()
                        .map(Port::getFront)
                        .allMatch(front -> front == null || front.getProxy() == ProxyMode.TCP)) {
            fields.forbid(
                    "judges by the requests that proxies count, and so needs an HTTP port with 'stable' or 'hosts'",
                    "bake");
        }
        return canary;
    }

    private static List<Integer> traffic(Field field) {
        List<Integer> steps = field.node() instanceof Node.Sequence
                ? few(field, field.list("[10%, 50%]", step -> percent(step, 0)))
                : percent(field, 0).stream().toList();
        if (!steps.equals(List.copyOf(new TreeSet<>(steps)))) {
            field.fault("expected each share to be above the one before");
        }
        return steps;
    }

    private static Optional<Wave> wave(Field field) {
        Section fields = field.section("{share: 10%, bake: 10m}", List.of("nodeLabels", "share", "approve", "bake"));
        var wave = new Wave(
                WorkloadReader.labels(fields),
                fields.get("share").flatMap(share -> percent(share, 1)).orElse(null),
                fields.get("approve").flatMap(Field::bool).orElse(false),
                fields.get("bake").flatMap(Field::positiveMillis).orElse(0L));
        if (!field.findings().doubts(field.path()) && wave.getNodeLabels().isEmpty() == (wave.getPercent() == null)) {
            field.fault("expected either 'nodeLabels' or 'share'; the rest follows the last wave by itself");
        }
        return Optional.of(wave);
    }

    /** A bare number could be meant as a fraction. */
    private static Optional<Integer> percent(Field field, int least) {
        return field.as(
                "a whole share from " + least + "% to 100%, such as 10%",
                word -> Optional.of(PERCENT.matcher(word))
                        .filter(Matcher::matches)
                        .map(found -> Integer.valueOf(found.group(1)))
                        .filter(percent -> percent >= least && percent <= 100));
    }

    private static <T> List<T> few(Field field, List<T> steps) {
        return steps.size() <= MOST_STEPS
                ? steps
                : field.<List<T>>refuse("expected at most " + MOST_STEPS + " steps, found " + steps.size())
                        .orElse(List.of());
    }
}
