package dev.slipway.gateway.http;

import io.swagger.v3.oas.annotations.media.Content;
import io.swagger.v3.oas.annotations.media.Schema;
import io.swagger.v3.oas.annotations.parameters.RequestBody;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/** Tells the OpenAPI document of a body in plan syntax, which the route reads as raw bytes. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@RequestBody(
        required = true,
        description = "YAML or JSON in plan syntax, under any content type",
        content = {
            @Content(mediaType = "application/yaml", schema = @Schema(type = "object")),
            @Content(mediaType = "application/json", schema = @Schema(type = "object"))
        })
public @interface YamlBody {}
