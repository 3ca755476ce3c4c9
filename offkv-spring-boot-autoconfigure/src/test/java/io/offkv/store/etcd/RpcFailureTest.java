package io.offkv.store.etcd;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.Status;
import io.offkv.kv.StoreUnavailableException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RpcFailureTest {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                    UNAVAILABLE        | etcdserver: no leader                          | StoreUnavailableException
                    UNAVAILABLE        | etcdserver: rpc not supported for learner      | StoreUnavailableException
                    RESOURCE_EXHAUSTED | etcdserver: too many requests                  | StoreUnavailableException
                    UNAUTHENTICATED    | etcdserver: invalid auth token                 | StoreUnavailableException
                    UNAVAILABLE        | etcdserver: request timed out                  | OutcomeUnknownException
                    UNAVAILABLE        | etcdserver: leader changed                     | OutcomeUnknownException
                    UNAVAILABLE        | etcdserver: server stopped                     | OutcomeUnknownException
                    RESOURCE_EXHAUSTED | etcdserver: mvcc: database space exceeded      | OutcomeUnknownException
                    UNKNOWN            | a text that no release has used yet            | OutcomeUnknownException
                    PERMISSION_DENIED  | etcdserver: permission denied                  | PermissionDeniedException
                    NOT_FOUND          | etcdserver: requested lease not found          | LeaseLostException
                    INVALID_ARGUMENT   | etcdserver: too many operations in txn request | LimitExceededException
                    """)
    void aSentWriteIsUnknownUnlessEtcdSaysThatItWasRefused(Status.Code code, String text, String expected) {
        RpcFailure failure = new RpcFailure(code.toStatus().withDescription(text), true);

        assertThat(failure.explain(true, 0).getClass().getSimpleName()).isEqualTo(expected);
    }

    @Test
    void aReadOrAnUnsentWriteIsNeverUnknown() {
        assertThat(new RpcFailure(Status.DEADLINE_EXCEEDED, true).explain(false, 0))
                .isInstanceOf(StoreUnavailableException.class);
        assertThat(new RpcFailure(Status.DEADLINE_EXCEEDED, false).explain(true, 0))
                .isInstanceOf(StoreUnavailableException.class);
    }
}
