package io.offkv.store.etcd;

import io.etcd.jetcd.api.KVGrpc;
import io.etcd.jetcd.api.PutRequest;
import io.etcd.jetcd.api.PutResponse;
import io.etcd.jetcd.api.RangeRequest;
import io.etcd.jetcd.api.RangeResponse;
import io.etcd.jetcd.api.TxnRequest;
import io.etcd.jetcd.api.TxnResponse;
import io.grpc.MethodDescriptor;

/**
 * One request with one answer.
 *
 * @param writes whether sending it twice could do harm
 * @param revision the past revision that it reads, or 0
 */
record Rpc<Q, R>(MethodDescriptor<Q, R> method, Q request, boolean writes, long revision) {

    static <Q, R> Rpc<Q, R> repeatable(MethodDescriptor<Q, R> method, Q request) {
        return new Rpc<>(method, request, false, 0);
    }

    static Rpc<RangeRequest, RangeResponse> read(RangeRequest.Builder request) {
        return new Rpc<>(KVGrpc.getRangeMethod(), request.build(), false, request.getRevision());
    }

    static Rpc<TxnRequest, TxnResponse> read(TxnRequest.Builder request, long revision) {
        return new Rpc<>(KVGrpc.getTxnMethod(), request.build(), false, revision);
    }

    static Rpc<TxnRequest, TxnResponse> write(TxnRequest.Builder request) {
        return new Rpc<>(KVGrpc.getTxnMethod(), request.build(), true, 0);
    }

    static Rpc<PutRequest, PutResponse> write(PutRequest.Builder request) {
        return new Rpc<>(KVGrpc.getPutMethod(), request.build(), true, 0);
    }

    /** Leaves the request out, as it may hold a value or a password. */
    @Override
    public String toString() {
        return method.getFullMethodName();
    }
}
