package dev.slipway.gateway.deployment;

import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.responses.ApiResponse;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Tells the OpenAPI document of the two answers of {@link DeploymentAnswers#startOrPreview}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ApiResponse(
        responseCode = "202",
        description = "Kafka has the request",
        content = @Content(schema = @Schema(implementation = DeploymentJson.class)))
@ApiResponse(
        responseCode = "200",
        description = "What a dry run found",
        content = @Content(schema = @Schema(implementation = PreviewJson.class)))
public @interface StartsOrPreviews {}
