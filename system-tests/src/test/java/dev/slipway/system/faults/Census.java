package dev.slipway.system.faults;

import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Compares the process table with what the API says: each environment's instances, and its version's plan. */
final class Census {

    private final Scene scene;

    Census(Scene scene) {
        this.scene = scene;
    }

    List<String> differences() {
        List<String> differences = new ArrayList<>();
        List<Workloads.Instance> claimed = new ArrayList<>();
        for (JsonNode listed : read("/v1/environments?limit=100").path("items")) {
            JsonNode environment =
                    read("/v1/environments/" + listed.path("name").asString());
            JsonNode services = servicesOf(environment);
            List<Workloads.Instance> instances = instancesOf(environment, services);
            int wanted = services.valueStream()
                    .mapToInt(service -> service.path("replicas").asInt(1))
                    .sum();
            if (instances.size() != wanted
                    || (wanted > 0 && !environment.path("health").asString().equals("HEALTHY"))) {
                differences.add("%d instances should be up and healthy in %s".formatted(wanted, environment));
            }
            claimed.addAll(instances);
        }
        List<String> kept = claimed.stream()
                .filter(instance -> instance.workload().equals(Workloads.KEEPER))
                .map(Workloads.Instance::environment)
                .toList();
        for (Workloads.Running running : scene.workloads().running()) {
            if (!claimed.remove(running.instance())) {
                differences.add("the API knows nothing of " + running);
            }
        }
        Scene.ENVIRONMENTS.stream()
                .filter(environment -> !kept.contains(environment))
                .forEach(environment -> differences.add("the keeper of " + environment + " is gone"));
        claimed.forEach(missing -> differences.add("there is no process for " + missing));
        return differences;
    }

    /** The workloads of its version that should be running, by name. */
    private JsonNode servicesOf(JsonNode environment) {
        ObjectNode services = JsonMapper.shared().createObjectNode();
        if (environment.path("health").asString().equals("NONE")) {
            return services;
        }
        String version = "/v1/environments/%s/versions/%s"
                .formatted(environment.path("name").asString(), environment.path("version"));
        read(version).at("/plan/workloads").forEachEntry((name, workload) -> {
            if (!workload.path("lifecycle").asString("").equals("job")) {
                services.set(name, workload);
            }
        });
        return services;
    }

    private static List<Workloads.Instance> instancesOf(JsonNode environment, JsonNode services) {
        return environment
                .path("instances")
                .valueStream()
                .filter(instance -> instance.path("stage").asString().equals("RUNNING"))
                .map(instance -> new Workloads.Instance(
                        environment.path("name").asString(),
                        instance.path("workload").asString(),
                        instance.path("replica").asInt(),
                        instance.path("generation").asLong(),
                        instance.path("node").asString(),
                        services.path(instance.path("workload").asString())
                                .at("/env/RELEASE")
                                .asString("")))
                .toList();
    }

    private JsonNode read(String path) {
        return scene.gateways().get(path).expect(200).json();
    }
}
