package io.offkv.store.etcd;

import com.google.protobuf.ByteString;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RequestOp;
import java.util.Comparator;
import java.util.List;

/** The etcd keys from {@code start} up to but without {@code end}; with an empty end, only {@code start}. */
record Range(ByteString start, ByteString end) {

    private static final Comparator<ByteString> ORDER = ByteString.unsignedLexicographicalComparator();
    private static final ByteString LEAST_BYTE = ByteString.copyFrom(new byte[1]);

    static Range only(ByteString key) {
        return new Range(key, ByteString.EMPTY);
    }

    /** For a stem whose last byte is not the greatest. */
    static Range startingWith(ByteString stem) {
        byte[] end = stem.toByteArray();
        end[end.length - 1]++;
        return new Range(stem, ByteString.copyFrom(end));
    }

    /** The least range that holds all of these. */
    static Range covering(List<Range> ranges) {
        return new Range(
                ranges.stream().map(Range::start).min(ORDER).orElseThrow(),
                ranges.stream()
                        .map(range -> range.end.isEmpty() ? range.start.concat(LEAST_BYTE) : range.end)
                        .max(ORDER)
                        .orElseThrow());
    }

    boolean contains(ByteString key) {
        return end.isEmpty() ? start.equals(key) : ORDER.compare(start, key) <= 0 && ORDER.compare(key, end) < 0;
    }

    Range from(ByteString key) {
        return new Range(key, end);
    }

    Range after(ByteString key) {
        return from(key.concat(LEAST_BYTE));
    }

    RangeRequest.Builder request() {
        return RangeRequest.newBuilder().setKey(start).setRangeEnd(end);
    }

    /** A step of a transaction that reads all but the values. */
    RequestOp keysOnly() {
        return RequestOp.newBuilder()
                .setRequestRange(request().setKeysOnly(true))
                .build();
    }
}
