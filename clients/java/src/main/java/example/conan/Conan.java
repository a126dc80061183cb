package example.conan;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The Conan Client for Java: the calls that an instrumented node makes. They are safe from any thread, throw nothing,
 * keep a thread's interrupt status, and do nothing when Conan is absent or dead.
 */
public final class Conan {
    /** Whether a trigger point comes before or after its message is handled. */
    public enum When { BEFORE, AFTER }

    /** A node's role. */
    public enum Role { FOLLOWER, LEADER, CANDIDATE }

    /** Which way a message goes. */
    public enum Op { SEND, RECEIVE }

    /**
     * What the caller must do with a message.
     *
     * @param drop lose it
     * @param termBy add this to its term, wrapping
     * @param delayNanos hold it this long, and let later ones pass
     * @param duplicateNanos unless zero, deliver it again this long after the first time
     */
    public record Action(boolean drop, long termBy, long delayNanos, long duplicateNanos) {
        /** Lets the message pass. */
        public static final Action PASS = new Action(false, 0, 0, 0);
    }

    private static final long EVENT_POINT = 0;
    private static final long EVENT_ROLE = 1;
    private static final long EVENT_COMMIT = 2;
    private static final long EVENT_IDENTITY = 3;
    private static final long EVENT_VOTE = 4;
    private static final long EVENT_TRUNCATION = 5;
    private static final long EVENT_RESTORE = 6;

    private static final Connection SERVER = Connection.to(System.getenv("CONAN_ADDRESS"), System.getenv("CONAN_NODE"));
    /** Without it, gRPC carries everything. */
    private static final Mapping SHARED = SERVER == null ? null : Mapping.open(System.getenv("CONAN_MAP"));
    private static final long COUNTED = SHARED == null ? 0 : 1;
    private static final AtomicLong IDENTITY = new AtomicLong();

    private Conan() {}

    /** Counts a state change point. It blocks while a stall lasts. */
    public static void hit(int point) {
        if (SERVER != null && (SHARED == null || SHARED.hit(point))) {
            stall(SERVER.call("Report", EVENT_POINT, point, 0, 0, COUNTED)[1]);
        }
    }

    /**
     * Marks a trigger point, and returns what to do with the message. It blocks while a stall lasts.
     *
     * @param message the type's place in the hook rule's list
     * @param peer the other node's id, as that node gave it to {@link #identify}, or 0
     */
    public static Action trigger(When when, Role role, Op op, int message, long peer) {
        if (SERVER == null || when == null || role == null || op == null
                || message < 0 || message >= Mapping.MESSAGE_TYPES) {
            return Action.PASS;
        }
        if (SHARED != null && !SHARED.pass((when.ordinal() * 3 + role.ordinal()) * 2 + op.ordinal(), message)) {
            return Action.PASS;
        }
        long[] reply = SERVER.call("Trigger", when.ordinal(), role.ordinal(), op.ordinal(), message, COUNTED, peer);
        stall(reply[1]);
        return new Action(reply[2] != 0, reply[3], reply[4], reply[5]);
    }

    /** Reports the consensus library's own id for this node. Repeating it costs nothing. */
    public static void identify(long id) {
        if (IDENTITY.getAndSet(id) != id) {
            report(EVENT_IDENTITY, id, 0, 0);
        }
    }

    /** Reports the node's new role. */
    public static void became(Role role, long term) {
        if (role != null) {
            report(EVENT_ROLE, role.ordinal(), term, 0);
        }
    }

    /** Reports a log entry that is committed and saved. */
    public static void committed(long index, long term, long checksum) {
        report(EVENT_COMMIT, index, term, checksum);
    }

    /** Reports that another node has given this one its vote. A pre-vote is none. */
    public static void granted(long voter, long term) {
        report(EVENT_VOTE, voter, term, 0);
    }

    /** Reports that the log has become shorter, and now ends at that index. */
    public static void truncated(long last) {
        report(EVENT_TRUNCATION, last, 0, 0);
    }

    /** Reports, before the node handles any message, the term that it starts in and whether it has voted in it. */
    public static void restored(long term, boolean voted) {
        report(EVENT_RESTORE, voted ? 1 : 0, term, 0);
    }

    private static void report(long event, long subject, long term, long checksum) {
        if (SHARED != null) {
            SHARED.log(event, subject, term, checksum);
        } else if (SERVER != null) {
            SERVER.call("Report", event, subject, term, checksum);
        }
    }

    /**
     * Blocks the thread, to delay a message that cannot be held. A stalled thread stands for a slow machine, which an
     * interrupt does not hurry.
     */
    public static void stall(long nanos) {
        boolean interrupted = false;
        long end = System.nanoTime() + nanos;
        for (long left = nanos; left > 0; left = end - System.nanoTime()) {
            try {
                TimeUnit.NANOSECONDS.sleep(left);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
