package dev.slipway.node.transfer;

import dev.slipway.delta.DeltaException;
import dev.slipway.delta.Offer;
import dev.slipway.origin.AwakeClock;
import dev.slipway.origin.Fault;
import dev.slipway.origin.HttpService;
import java.time.Duration;
import org.apache.hc.core5.http.HttpStatus;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Asks one maker for a delta, until it has one or the time is up. */
record DeltaQuestion(DeltaMakers.Maker maker, DeltaFetches.Order order, TransferListener listener) {
    private static final int MOST_FAULTS = 3;
    private static final int MOST_BYTES = 16 << 10;
    private static final Duration PAUSE = Duration.ofSeconds(1);

    /**
     * @param since when the node began to wait, for any maker
     * @throws DeltaException with why there is none
     */
    Offer ask(long since, Duration silence) throws DeltaException, InterruptedException {
        // Not closed, since the delta comes over the same connection.
        var service = new HttpService(maker.origin(), silence);

        for (int faults = 0; ; ) {

            boolean patient = AwakeClock.since(since).compareTo(order.patience()) < 0;
            try {
                HttpService.Reply reply = service.get(maker.question() + "&wait=" + patient, MOST_BYTES, bytes -> {});
                if (reply.status() == HttpStatus.SC_OK) {
                    return checked(reply.json());
                } else if (reply.status() != HttpStatus.SC_ACCEPTED) {
                    throw new DeltaException(reasonIn(reply));
                } else if (!patient) {
                    throw new DeltaException("that it is not ready");
                }
                listener.waits("Waiting for " + maker.name() + " to make a delta");

                faults = 0;
            } catch (Fault fault) {
                if (!patient || fault.code() != null || ++faults == MOST_FAULTS) {
                    throw new DeltaException(fault.getMessage());
                }
                Thread.sleep(PAUSE.toMillis());
            }
        }
    }

    private Offer checked(JsonNode answer) throws DeltaException {
        var offer = new Offer(
                answer.path("base").asString(""),
                answer.path("target").asString(""),
                answer.path("wholeBytes").asLong(0),
                answer.path("sha256").asString(""),
                answer.path("bytes").asLong(0),
                answer.path("exact").asBoolean(false));
        String pin = order.fetch().source().getSha256();
        if (order.bases().stream().noneMatch(base -> base.sha256().equals(offer.base()))
                || !Sha256.isOne(offer.target())
                || !Sha256.isOne(offer.sha256())
                || (pin != null && !pin.equals(offer.target()))
                || (!offer.needsNoDelta() && (offer.bytes() <= 0 || offer.bytes() >= offer.wholeBytes()))) {
            throw new DeltaException("an answer that does not fit the question");
        } else if (!offer.exact() && !maker.isBelieved()) {
            throw new DeltaException(
                    "one that only its maker vouches for, which takes a gateway that is reached over https");
        }
        return offer;
    }

    private String reasonIn(HttpService.Reply refusal) {
        try {
            String detail =
                    JsonMapper.shared().readTree(refusal.text()).path("detail").asString("");
            return detail.isEmpty() ? "none" : "none (" + detail.replaceAll("\\p{Cc}|\\.$", "") + ")";
        } catch (JacksonException e) {
            return "none";
        }
    }
}
