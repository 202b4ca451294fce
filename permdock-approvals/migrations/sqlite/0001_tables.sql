CREATE TABLE permdock_requests (
    sequence INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    token TEXT NOT NULL,
    generation BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    tenant TEXT NOT NULL,
    requester TEXT NOT NULL,
    row_key TEXT,
    status TEXT NOT NULL,
    expires_at BIGINT NOT NULL,
    due_at BIGINT,
    document TEXT NOT NULL,
    UNIQUE (token, generation)
);
CREATE INDEX permdock_requests_by_tenant ON permdock_requests (tenant, sequence);
CREATE INDEX permdock_requests_by_requester ON permdock_requests (requester, sequence);
CREATE INDEX permdock_requests_by_row ON permdock_requests (row_key, sequence)
    WHERE row_key IS NOT NULL;
CREATE INDEX permdock_requests_open ON permdock_requests (sequence, due_at)
    WHERE due_at IS NOT NULL;
CREATE INDEX permdock_requests_pending_by_tenant ON permdock_requests (tenant, sequence, expires_at)
    WHERE status = 'pending';
CREATE INDEX permdock_requests_pending_by_requester ON permdock_requests (requester, expires_at)
    WHERE status = 'pending';

CREATE TABLE permdock_counters (
    name TEXT PRIMARY KEY,
    resets_at BIGINT NOT NULL,
    used BIGINT NOT NULL
);

CREATE TABLE permdock_chains (
    tenant TEXT PRIMARY KEY,
    length BIGINT NOT NULL,
    hash TEXT NOT NULL,
    signature TEXT
);

CREATE TABLE permdock_evidence (
    tenant TEXT NOT NULL,
    position BIGINT NOT NULL,
    previous TEXT NOT NULL,
    entry TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (tenant, position)
);
