CREATE TABLE IF NOT EXISTS payouts (
    id SERIAL PRIMARY KEY,
    org TEXT NOT NULL,
    author TEXT NOT NULL,
    amount BIGINT NOT NULL,
    payee TEXT NOT NULL,
    frozen BIGINT NOT NULL,
    released BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL DEFAULT 1
);
CREATE INDEX IF NOT EXISTS payouts_by_org ON payouts (org, id);

CREATE TABLE IF NOT EXISTS refunds (
    id SERIAL PRIMARY KEY,
    amount BIGINT NOT NULL,
    "to" TEXT NOT NULL
);
