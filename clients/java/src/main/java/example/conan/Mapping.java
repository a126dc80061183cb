package example.conan;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** The mapped file, in 64-bit words. docs/protocol.md has the layout. */
final class Mapping {
    static final int MESSAGE_TYPES = 64;

    private static final long MAGIC = 0x31764e414e4f43L; // "CONANv1"
    private static final int SITES = 12;
    private static final int EVENT_WORDS = 5;

    private static final int POINT_COUNT_AT = 1;
    private static final int CAPACITY_AT = 2;
    private static final int HEAD_AT = 3;
    private static final int ARMED_POINT_AT = 4;
    private static final int ARMED_AT = 16;
    private static final int TRAFFIC_AT = 32;
    private static final int POINTS_AT = TRAFFIC_AT + SITES * MESSAGE_TYPES;

    private static final VarHandle WORD = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.nativeOrder());

    private final ByteBuffer memory;
    private final long points;
    private final long capacity;

    private Mapping(ByteBuffer memory) {
        this.memory = memory;
        points = load(POINT_COUNT_AT);
        capacity = load(CAPACITY_AT);
    }

    /** Returns null unless the path is a mapped file of this version. */
    static Mapping open(String path) {
        if (path == null) {
            return null;
        }
        // A channel closes itself when an interrupted thread uses it.
        boolean interrupted = Thread.interrupted();
        try (FileChannel file = FileChannel.open(Path.of(path), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            Mapping mapping = new Mapping(file.map(FileChannel.MapMode.READ_WRITE, 0, file.size()));
            return mapping.isWhole() ? mapping : null;
        } catch (IOException | RuntimeException e) {
            return null;
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private boolean isWhole() {
        long size = memory.capacity() / Long.BYTES;
        return load(0) == MAGIC && points >= 0 && points <= size && capacity >= 0 && capacity <= size
                && POINTS_AT + points + capacity * EVENT_WORDS == size;
    }

    /** Counts a point, and returns whether it is the armed one. */
    boolean hit(int point) {
        if (point < 0 || point >= points) {
            return false;
        }
        increment(POINTS_AT + point);
        return load(ARMED_POINT_AT) == point + 1L;
    }

    /** Counts a message, and returns whether the armed trigger matches it. */
    boolean pass(int site, int message) {
        increment(TRAFFIC_AT + site * MESSAGE_TYPES + message);
        return (load(ARMED_AT + site) >>> message & 1) != 0;
    }

    void log(long event, long subject, long term, long checksum) {
        long slot = increment(HEAD_AT);
        if (slot >= capacity) {
            return;
        }
        int at = (int) (POINTS_AT + points + slot * EVENT_WORDS);
        store(at + 1, ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now()));
        store(at + 2, subject);
        store(at + 3, term);
        store(at + 4, checksum);
        store(at, event); // last, so that a kill leaves either a whole record or an empty one
    }

    private long load(int word) {
        return (long) WORD.getVolatile(memory, word * Long.BYTES);
    }

    private void store(int word, long value) {
        WORD.setVolatile(memory, word * Long.BYTES, value);
    }

    private long increment(int word) {
        return (long) WORD.getAndAdd(memory, word * Long.BYTES, 1L);
    }
}
