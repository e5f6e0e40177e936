package dev.slipway.schemas.plan;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The secrets that a workload names. Each set is sorted. */
public final class SecretNames {

    public static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

    /** In {@code env}, {@code files}, a check's headers and a guest's user data. Its group is the name. */
    public static final Pattern REFERENCE = Pattern.compile("\\$\\{secret:(" + NAME + ")}");

    private SecretNames() {}

    /** Also those that only a download, a build or a proxy needs. */
    public static Set<String> all(Workload workload) {
        Set<String> names = held(workload);
        workload.getPorts().values().stream()
                .flatMap(port -> Stream.ofNullable(port.getFront()))
                .flatMap(front -> Stream.ofNullable(front.getCertificate()))
                .forEach(names::add);
        Optional.ofNullable(workload.getArtifact()).map(Artifact::getAuth).ifPresent(names::add);
        Optional.ofNullable(workload.getArtifact())
                .map(artifact -> artifact.getSource().getBuild())
                .ifPresent(build -> names.addAll(build.getSecrets().values()));
        return names;
    }

    /** Those whose values an instance is started with. */
    public static Set<String> held(Workload workload) {
        Set<String> names = new TreeSet<>(workload.getSecrets().values());
        Stream.of(workload.getEnv(), workload.getFiles(), workload.getHealth().getHeaders())
                .flatMap(texts -> texts.values().stream())
                .forEach(text -> names.addAll(in(text)));
        Optional.ofNullable(workload.getVm())
                .filter(Vm::getTemplated)
                .map(Vm::getUserData)
                .ifPresent(text -> names.addAll(in(text)));
        return names;
    }

    public static List<String> in(String text) {
        return REFERENCE
                .matcher(text)
                .results()
                .map(reference -> reference.group(1))
                .toList();
    }
}
