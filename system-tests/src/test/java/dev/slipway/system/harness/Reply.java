package dev.slipway.system.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.http.HttpResponse;
import tools.jackson.databind.JsonNode;

/** An HTTP answer, read to its end. */
public record Reply(HttpResponse<String> response) {

    public int status() {
        return response.statusCode();
    }

    public String header(String name) {
        return response.headers().firstValue(name).orElse("");
    }

    public String text() {
        return response.body();
    }

    public JsonNode json() {
        return Api.JSON.readTree(text());
    }

    public Reply expect(int status) {
        assertThat(status()).as("%s gave %s", response.request(), text()).isEqualTo(status);
        return this;
    }
}
