package dev.slipway.cli.compose;

import dev.slipway.cli.document.Label;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A plan that was made from Compose files.
 *
 * @param remarks what is left out or works differently, each with its file and line
 * @param secrets the values of those that the plan names, as far as they were found
 * @param unknownSecrets the names of the others
 */
public record Import(
        String environment,
        Map<String, Object> workloads,
        List<String> remarks,
        Map<String, String> secrets,
        Set<String> unknownSecrets) {

    private static final Map<String, String> ADVICE = Map.of(
            "network_mode", "each container has a network of its own",
            "privileged", "a container gets no more rights than the usual ones",
            "cap_add", "a container gets no more rights than the usual ones",
            "logging", "what it prints is in 'slipway logs'",
            "reservations", "a plan reserves what it gives as a limit",
            "mem_reservation", "a plan reserves what it gives as a limit",
            "external", "nothing outside the environment is used",
            "tmpfs", "the folder is on the container's own disk, which each start makes anew");

    /**
     * @param files each is laid over those before it
     * @param variableFiles in place of the {@code .env} beside the first file
     * @param shell the variables that win over those
     * @param planFolder what the plan's paths are to start from
     */
    public record Request(
            List<Path> files,
            List<Path> variableFiles,
            Set<String> profiles,
            Map<String, String> shell,
            Path planFolder) {}

    public static Import of(Request request) {
        var remarks = new Remarks();
        Interpolation variables = variablesOf(request, remarks);
        Tree.Mapping tree = new Project(variables).read(request.files);
        var top = new Setting("", tree, remarks);
        List<Service> services = servicesOf(top, request.profiles);
        if (services.isEmpty()) {
            throw Remarks.fault(tree.place(), "expected a service to import under 'services', and found none");
        }
        var sources = new Sources(top, variables, new Secrets());
        Map<String, Object> workloads = workloadsOf(
                services, sources, request.planFolder.toAbsolutePath().normalize());
        String name = top.text("name")
                .or(() -> variables.valueOf("COMPOSE_PROJECT_NAME").map(Text::plain))
                .orElse(String.valueOf(request.files
                        .get(0)
                        .toAbsolutePath()
                        .normalize()
                        .resolveSibling("")
                        .getFileName()));
        passOverWhatMeansNothing(top);
        top.listTheRest(ADVICE);
        noteAnOverride(request.files, remarks);
        return new Import(
                Label.of(name),
                workloads,
                remarks.lines(),
                sources.secrets().values(),
                sources.secrets().unknown());
    }

    @Override
    public String toString() {
        return "the import of " + environment;
    }

    private static Interpolation variablesOf(Request request, Remarks remarks) {
        // Compose users write ${PWD}/data for the project's own folder.
        var shell = new Interpolation(
                name -> name.equals("PWD")
                        ? Optional.of(Text.of("."))
                        : Optional.ofNullable(request.shell.get(name))
                                .map(value -> Text.fromOutside(name, Text.of(value))),
                remarks);
        Map<String, Text> fromFiles = new HashMap<>();
        List<Path> files = request.variableFiles.isEmpty()
                ? Stream.of(request.files.get(0).resolveSibling(".env"))
                        .filter(Files::isRegularFile)
                        .toList()
                : request.variableFiles;
        files.forEach(file -> fromFiles.putAll(VariableFiles.read(file, false, shell)));
        return shell.fallingBackOn(fromFiles);
    }

    private static List<Service> servicesOf(Setting top, Set<String> profiles) {
        Map<String, Service> services = new LinkedHashMap<>();
        top.entries("services").forEach((name, keys) -> {
            List<String> own =
                    keys.items("profiles").stream().map(Setting::text).toList();
            var service = new Service(name, keys);
            if (!own.isEmpty() && Collections.disjoint(own, profiles)) {
                keys.leaveOut("import it with --profile " + own.get(0));
            } else if (Placements.replicasOf(keys) == 0) {
                keys.leaveOut("it has no replicas");
            } else if (services.putIfAbsent(service.workload, service) != null) {
                throw keys.fault("another service would also be the workload " + service.workload + "; rename one");
            }
        });
        return List.copyOf(services.values());
    }

    private static Map<String, Object> workloadsOf(List<Service> services, Sources sources, Path planFolder) {
        var lifecycles = new Lifecycles(services);

        Map<String, Service> volumeUsers = new HashMap<>();
        Map<String, Object> workloads = new LinkedHashMap<>();
        for (Service service : services) {
            service.put("type", "container");
            new Images(services, sources, planFolder).write(service);
            new Programs(sources).write(service);
            new Storage(service, sources, volumeUsers).write();
        }
        lifecycles.findJobs();
        for (Service service : services) {
            lifecycles.write(service);
            Placements.write(service);
            workloads.put(service.workload, service.fields);
        }
        services.forEach(
                new Networks(services, sources.top().entries("networks").keySet())::write);
        return workloads;
    }

    /** The file's version, the usual drivers, and secrets and configs that no service uses. */
    private static void passOverWhatMeansNothing(Setting top) {
        top.get("version");
        Stream.of("volumes", "networks")
                .flatMap(section -> top.entries(section).values().stream())
                .forEach(declared -> {
                    declared.get("name");
                    declared.get("driver")
                            .filter(driver -> !driver.text().matches("local|bridge|overlay"))
                            .ifPresent(driver -> driver.leaveOut("it has no equivalent"));
                });
        Stream.of("secrets", "configs")
                .flatMap(section -> top.entries(section).values().stream())
                .forEach(declared -> Stream.of("file", "environment", "content").forEach(declared::get));
    }

    private static void noteAnOverride(List<Path> files, Remarks remarks) {
        Path override = files.get(0)
                .resolveSibling(String.valueOf(files.get(0).getFileName()).replaceFirst("(\\.ya?ml)?$", ".override$1"));
        if (files.size() == 1 && Files.exists(override)) {
            remarks.add(
                    new Tree.Place(override, 1, ""),
                    "left out: name it after " + files.get(0) + " to lay it over that");
        }
    }
}
