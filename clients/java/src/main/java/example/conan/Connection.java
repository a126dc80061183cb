package example.conan;

import java.nio.ByteBuffer;

/** Unary gRPC calls to Conan. The first one connects, so a node that never matches loads no HTTP/2 class. */
final class Connection {
    private static final int FRAME_HEADER = 5; // a compression flag and a length
    private static final int REPLY_FIELDS = 6;

    private final String address;
    private final long node;
    private Http2 transport;
    private volatile boolean dead;

    private Connection(String address, long node) {
        this.address = address;
        this.node = node;
    }

    /** Returns null unless both values are usable. */
    static Connection to(String address, String node) {
        if (address == null || address.isEmpty()) {
            return null;
        }
        try {
            return new Connection(address, Integer.toUnsignedLong(Integer.parseUnsignedInt(node)));
        } catch (NumberFormatException e) {
            return null;
        }
    }

    /**
     * Sends the node's number as field 1 and the rest from field 2 on. It returns the reply's fields by number, all
     * zero if the call failed.
     */
    long[] call(String method, long... fields) {
        if (!dead) {
            try {
                return decode(transport().post("/conan.v1.Conan/".concat(method), encode(fields)));
            } catch (RuntimeException e) {
                dead = true;
            } catch (LinkageError e) {
                // A mistake in the build, which would otherwise show only as faults that never fire.
                dead = true;
                System.err.println("conan: the client needs httpcore5-h2 5.4 or later on the class path: " + e);
            }
        }
        return new long[REPLY_FIELDS];
    }

    private synchronized Http2 transport() {
        if (transport == null) {
            transport = new Http2(address);
        }
        return transport;
    }

    private byte[] encode(long[] fields) {
        ByteBuffer frame = ByteBuffer.allocate(128).position(FRAME_HEADER);
        for (int number = 1; number <= fields.length + 1; number++) {
            long value = number == 1 ? node : fields[number - 2];
            frame.put((byte) (number << 3));
            for (; value >>> 7 != 0; value >>>= 7) {
                frame.put((byte) (value | 0x80));
            }
            frame.put((byte) value);
        }
        byte[] bytes = new byte[frame.position()];
        frame.putInt(1, bytes.length - FRAME_HEADER).get(0, bytes);
        return bytes;
    }

    /** A call that Conan refuses has a status and no message. */
    private static long[] decode(byte[] body) {
        long[] fields = new long[REPLY_FIELDS];
        if (body == null || body.length < FRAME_HEADER) {
            return fields;
        }
        ByteBuffer message = ByteBuffer.wrap(body).position(FRAME_HEADER);
        while (message.hasRemaining()) {
            long tag = varint(message);
            if ((tag & 7) != 0) {
                break;
            }
            long value = varint(message);
            if (tag >>> 3 < REPLY_FIELDS) {
                fields[(int) (tag >>> 3)] = value;
            }
        }
        return fields;
    }

    private static long varint(ByteBuffer message) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = message.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }
}
