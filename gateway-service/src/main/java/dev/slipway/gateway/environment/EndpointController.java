package dev.slipway.gateway.environment;

import static org.springframework.http.MediaType.APPLICATION_JSON_VALUE;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.Permission;
import dev.slipway.gateway.http.Page;
import dev.slipway.gateway.view.Environments;
import dev.slipway.schemas.plan.ExposedPorts;
import dev.slipway.schemas.status.InstanceStatus;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.springframework.security.core.annotation.AuthenticationPrincipal;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Where to send traffic. An address leaves these answers a grace period before its instance stops. */
@Tag(name = "Environments")
@RestController
@RequestMapping(path = "/v1/environments/{environment}/endpoints", produces = APPLICATION_JSON_VALUE)
final class EndpointController {

    /** @param weights by address */
    record Endpoint(String workload, String port, List<String> addresses, Map<String, Integer> weights) {}

    /** Traefik refuses an empty section, and then goes on sending traffic to the addresses that it had before. */
    record TraefikConfiguration(
            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            TraefikHttp http) {}

    record TraefikHttp(Map<String, TraefikService> services) {}

    record TraefikService(TraefikLoadBalancer loadBalancer) {}

    record TraefikLoadBalancer(List<TraefikServer> servers) {}

    /** Without a weight while all have the same, since Traefik 2 refuses that key. */
    record TraefikServer(
            String url,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            Integer weight) {}

    private final Environments environments;

    EndpointController(Environments environments) {
        this.environments = environments;
    }

    @Operation(summary = "List the addresses that take traffic, for each port of each workload")
    @GetMapping
    Page<Endpoint> listEndpoints(@AuthenticationPrincipal Caller caller, @PathVariable String environment) {
        return new Page<>(endpoints(caller, environment), null);
    }

    @Operation(summary = "The same as services for Traefik's HTTP provider, named ENVIRONMENT_WORKLOAD_PORT")
    @GetMapping("/traefik")
    TraefikConfiguration getTraefikServices(@AuthenticationPrincipal Caller caller, @PathVariable String environment) {
        Map<String, TraefikService> services = new TreeMap<>();
        for (Endpoint endpoint : endpoints(caller, environment)) {
            boolean even = Set.copyOf(endpoint.weights().values()).size() <= 1;
            List<TraefikServer> servers = endpoint.addresses().stream()
                    .map(address -> new TraefikServer(
                            "http://" + address,
                            even ? null : endpoint.weights().get(address)))
                    .toList();
            services.put(
                    String.join("_", environment, endpoint.workload(), endpoint.port()),
                    new TraefikService(new TraefikLoadBalancer(servers)));
        }
        return new TraefikConfiguration(services.isEmpty() ? null : new TraefikHttp(services));
    }

    /** A port whose instances are all unfit stays, with no address, so that a proxy answers 503 rather than 404. An exposed port is closed to proxies. */
    private List<Endpoint> endpoints(Caller caller, String environment) {
        caller.require(Permission.READ, environment);
        Map<String, Endpoint> endpoints = new TreeMap<>();
        for (InstanceStatus instance : environments.get(environment).getStatus().getInstances()) {
            String workload = instance.getWorkload();
            instance.getAddresses().forEach((port, address) -> {
                if (ExposedPorts.isOne(port)) {
                    return;
                }
                Endpoint endpoint = endpoints.computeIfAbsent(
                        workload + " " + port, key -> new Endpoint(workload, port, new ArrayList<>(), new TreeMap<>()));
                if (instance.getServing()) {
                    endpoint.addresses().add(address);
                    endpoint.weights().put(address, instance.getWeight());
                }
            });
        }
        return List.copyOf(endpoints.values());
    }
}
