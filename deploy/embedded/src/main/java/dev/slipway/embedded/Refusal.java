package dev.slipway.embedded;

/** The ways in which the registry says no, with Confluent's status and error code for each. */
enum Refusal {
    UNREADABLE(400, 400),
    NO_LOGIN(401, 401),
    READ_ONLY(403, 40301),
    NO_SUCH_ROUTE(404, 404),
    NO_SUCH_SUBJECT(404, 40401),
    NO_SUCH_VERSION(404, 40402),
    NO_SUCH_SCHEMA(404, 40403),
    NO_SUBJECT_COMPATIBILITY(404, 40408),
    METHOD_NOT_ALLOWED(405, 405),
    INCOMPATIBLE(409, 409),
    TOO_LARGE(413, 413),
    NOT_JSON(415, 415),
    INVALID_SCHEMA(422, 42201),
    INVALID_VERSION(422, 42202),
    INVALID_COMPATIBILITY(422, 42203),
    STORE_FAILED(500, 50001);

    final int status;
    final int errorCode;

    Refusal(int status, int errorCode) {
        this.status = status;
        this.errorCode = errorCode;
    }

    RefusedException because(String message) {
        return new RefusedException(this, message);
    }

    static final class RefusedException extends RuntimeException {

        private static final long serialVersionUID = 1;

        final Refusal refusal;

        private RefusedException(Refusal refusal, String message) {
            super(message);
            this.refusal = refusal;
        }
    }
}
