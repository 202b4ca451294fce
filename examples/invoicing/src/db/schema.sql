CREATE TABLE IF NOT EXISTS members (
    org TEXT NOT NULL,
    person TEXT NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (org, person, role)
);

-- `permissions` holds keys with spaces between them.
CREATE TABLE IF NOT EXISTS custom_roles (
    org TEXT NOT NULL,
    name TEXT NOT NULL,
    permissions TEXT NOT NULL,
    PRIMARY KEY (org, name)
);

-- `rule` is an `ApprovalRule` as JSON.
CREATE TABLE IF NOT EXISTS payment_rules (
    org TEXT PRIMARY KEY,
    rule TEXT NOT NULL
);

CREATE TABLE IF NOT EXISTS projects (
    org TEXT NOT NULL,
    slug TEXT NOT NULL,
    manager TEXT NOT NULL,
    last_number BIGINT NOT NULL,
    PRIMARY KEY (org, slug)
);

CREATE TABLE IF NOT EXISTS invoices (
    org TEXT NOT NULL,
    project TEXT NOT NULL,
    number BIGINT NOT NULL,
    supplier TEXT NOT NULL,
    amount BIGINT NOT NULL,
    status TEXT NOT NULL,
    author TEXT NOT NULL,
    revision BIGINT NOT NULL,
    PRIMARY KEY (org, project, number)
);

CREATE TABLE IF NOT EXISTS attachments (
    org TEXT NOT NULL,
    project TEXT NOT NULL,
    number BIGINT NOT NULL,
    name TEXT NOT NULL,
    content BYTEA NOT NULL
);

CREATE TABLE IF NOT EXISTS accounts (
    org TEXT NOT NULL,
    name TEXT NOT NULL,
    balance BIGINT NOT NULL,
    is_closed BIGINT NOT NULL,
    PRIMARY KEY (org, name)
);
