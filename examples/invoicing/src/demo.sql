INSERT INTO members VALUES
    ('acme', 'alice', 'clerk'), ('acme', 'bob', 'finance'), ('acme', 'carol', 'admin'),
    ('acme', 'dana', 'controller'), ('acme', 'erin', 'viewer'),
    ('globex', 'alice', 'viewer'), ('globex', 'bob', 'clerk')
ON CONFLICT DO NOTHING;

-- No policy has `invoice.export` any more.
INSERT INTO custom_roles VALUES ('acme', 'controller', 'invoice.read invoice.export')
ON CONFLICT DO NOTHING;

INSERT INTO projects VALUES
    ('acme', 'web', 'carol', 3), ('acme', 'app', 'erin', 2), ('globex', 'web', 'alice', 1)
ON CONFLICT DO NOTHING;

INSERT INTO invoices VALUES
    ('acme', 'web', 1, 'Paper & Co', 120, 'open', 'alice', 1),
    ('acme', 'web', 2, 'Hosting Ltd', 4800, 'open', 'alice', 1),
    ('acme', 'web', 3, 'Hosting Ltd', 2500, 'open', 'alice', 1),
    ('acme', 'app', 1, 'Fonts Inc', 300, 'open', 'alice', 1),
    ('acme', 'app', 2, 'Hosting Ltd', 4800, 'open', 'alice', 1),
    ('globex', 'web', 1, 'Couriers', 75, 'open', 'bob', 1)
ON CONFLICT DO NOTHING;

INSERT INTO accounts VALUES
    ('acme', 'operating', 20000, 0), ('acme', 'payroll', 0, 0), ('acme', 'old', 0, 1),
    ('globex', 'operating', 900, 0)
ON CONFLICT DO NOTHING;
