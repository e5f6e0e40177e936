/** Each controller says what should run, and at which gates it waits. None of them changes anything. */
@NullMarked
package dev.slipway.orchestrator.controller;

import org.jspecify.annotations.NullMarked;
