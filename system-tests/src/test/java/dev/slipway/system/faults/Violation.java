package dev.slipway.system.faults;

record Violation(Promise broken, String detail) {}
