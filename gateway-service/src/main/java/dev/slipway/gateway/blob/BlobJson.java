package dev.slipway.gateway.blob;

import io.swagger.v3.oas.annotations.media.Schema;

@Schema(name = "Blob")
public record BlobJson(String digest, long size) {}
