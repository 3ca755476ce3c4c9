package io.offkv.store.etcd;

import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.ResponseOp;
import io.etcd.jetcd.api.TxnRequest;
import io.offkv.kv.CompactedException;
import io.offkv.kv.FutureRevisionException;
import io.offkv.kv.KvException;
import io.offkv.kv.StoreUnavailableException;
import io.offkv.kv.spi.Call;
import io.offkv.kv.spi.Futures;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A read in several round trips, all at the revision of the first. */
final class PagedRead {

    private final Link link;
    private final Call call;
    private final boolean ofThePast;
    private long revision;

    /** Revision 0 is the present. */
    PagedRead(Link link, long revision, Call call) {
        this.link = link;
        this.call = call;
        this.ofThePast = revision != 0;
        this.revision = revision;
    }

    /** Known after the first page. */
    long revision() {
        return revision;
    }

    CompletableFuture<List<RangeResponse>> page(List<RangeRequest.Builder> ranges) {
        TxnRequest.Builder txn = TxnRequest.newBuilder();
        ranges.forEach(range -> txn.addSuccessBuilder().setRequestRange(range.setRevision(revision)));
        return link.call(Rpc.read(txn, revision), call).handle((answer, error) -> {
            if (error != null) {
                throw explain(Futures.toKvException(error));
            }
            if (revision == 0) {
                revision = answer.getHeader().getRevision();
            }
            return answer.getResponsesList().stream()
                    .map(ResponseOp::getResponseRange)
                    .toList();
        });
    }

    /** A caller who asked for the present can start again. */
    private KvException explain(KvException error) {
        return !ofThePast && (error instanceof CompactedException || error instanceof FutureRevisionException)
                ? new StoreUnavailableException("etcd was compacted or restored during a read")
                : error;
    }
}
