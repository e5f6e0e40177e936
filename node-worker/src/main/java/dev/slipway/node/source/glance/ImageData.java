package dev.slipway.node.source.glance;

import dev.slipway.origin.Answer;
import dev.slipway.origin.Fault;
import dev.slipway.origin.Origin;
import dev.slipway.origin.Range;
import dev.slipway.origin.Version;
import dev.slipway.schemas.node.Call;
import org.jspecify.annotations.Nullable;

/** An image's bytes. Glance gives no ETag, so this adds one, which allows ranges and resumption without a digest. */
record ImageData(Origin glance, GlanceImage image) implements Origin {

    @Override
    public String name() {
        return glance.name();
    }

    @Override
    public String address() {
        return glance.address();
    }

    @Override
    public Call call(@Nullable Range range, @Nullable Version unless) {
        var version = new Version('"' + image.id() + " " + image.hash() + '"', "");
        Call call = glance.call(range, null);
        return new Call() {
            @Override
            public Answer send() throws Fault {
                Answer answer = version.equals(unless) ? new Answer.Unchanged() : call.send();
                return answer instanceof Answer.Bytes bytes
                        ? new Answer.Bytes(bytes.body(), bytes.range(), bytes.total(), version, bytes.framed())
                        : answer;
            }

            @Override
            public void abort() {
                call.abort();
            }
        };
    }

    @Override
    public void close() {
        glance.close();
    }
}
