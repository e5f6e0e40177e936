package dev.slipway.orchestrator.controller;

import dev.slipway.orchestrator.environment.Environment;
import dev.slipway.orchestrator.fleet.Fleet;
import dev.slipway.orchestrator.reconcile.DesiredState;

public interface Controller {

    DesiredState desire(Environment environment, Fleet fleet);
}
