ALTER TABLE permdock_requests ADD COLUMN ended_at BIGINT;
-- Schema 1 has no column for when a request ended, which was at its expiry at the latest.
UPDATE permdock_requests SET ended_at = expires_at WHERE due_at IS NULL;
CREATE INDEX permdock_requests_ended ON permdock_requests (sequence, ended_at)
    WHERE ended_at IS NOT NULL;

CREATE TABLE permdock_journal (
    sequence BIGINT GENERATED ALWAYS AS IDENTITY,
    tenant TEXT NOT NULL,
    entry TEXT NOT NULL,
    PRIMARY KEY (tenant, sequence)
);

CREATE TABLE permdock_notifiers (
    name TEXT PRIMARY KEY,
    lapses_at BIGINT NOT NULL
);

CREATE TABLE permdock_deliveries (
    sequence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    notifier TEXT NOT NULL,
    request TEXT NOT NULL,
    entry TEXT NOT NULL,
    document TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    failures BIGINT NOT NULL,
    due_at BIGINT
);
CREATE INDEX permdock_deliveries_due ON permdock_deliveries (notifier, due_at, sequence);
CREATE INDEX permdock_deliveries_by_request ON permdock_deliveries (request, notifier, sequence);
