package io.offkv.discovery;

/**
 * How this instance's registration stands.
 *
 * @param reason why it is not registered; empty if it is
 */
public record RegistrationState(Kind kind, String reason) {

    /** The cases that a monitor must tell apart. */
    public enum Kind {
        /** The key exists, under a lease within its local deadline. */
        REGISTERED,
        /** The key should exist, and may not. */
        MISSING,
        /** The app does not want requests now. */
        WITHDRAWN,
        /** The app has no port. */
        NOT_APPLICABLE
    }

    static final RegistrationState REGISTERED = new RegistrationState(Kind.REGISTERED, "");

    static RegistrationState missing(String reason) {
        return new RegistrationState(Kind.MISSING, reason);
    }

    static RegistrationState withdrawn(String reason) {
        return new RegistrationState(Kind.WITHDRAWN, reason);
    }
}
