-- Stored models, format 2. docs/models.md describes every column.
CREATE SCHEMA IF NOT EXISTS $schema;

CREATE TABLE IF NOT EXISTS $schema.models (
    model VARCHAR PRIMARY KEY,
    format_version INTEGER,
    method VARCHAR,
    k INTEGER,
    source VARCHAR,
    created_at TIMESTAMP,
    rows_fitted BIGINT,
    settings VARCHAR,
    notes VARCHAR,
    fit_id VARCHAR,
    group_types VARCHAR[],
    shared_notes VARCHAR[]
);

CREATE TABLE IF NOT EXISTS $schema.groups (
    model VARCHAR,
    position INTEGER,
    key VARCHAR[],
    rows_fitted BIGINT,
    warnings VARCHAR[],
    remarks VARCHAR[],
    has_structure BOOLEAN
);

CREATE TABLE IF NOT EXISTS $schema.columns (
    model VARCHAR,
    position INTEGER,
    source_position INTEGER,
    column_name VARCHAR,
    kind VARCHAR,
    weight DOUBLE,
    pattern VARCHAR,
    origin VARCHAR,
    blanks VARCHAR[],
    entropy DOUBLE,
    fill DOUBLE,
    width DOUBLE,
    "offset" DOUBLE,
    spread DOUBLE,
    floor DOUBLE,
    ceiling DOUBLE,
    knots DOUBLE[],
    ranks DOUBLE[],
    details VARCHAR,
    group_position INTEGER
);

CREATE TABLE IF NOT EXISTS $schema.levels (
    model VARCHAR,
    position INTEGER,
    column_name VARCHAR,
    code INTEGER,
    key VARCHAR,
    spelling VARCHAR,
    group_position INTEGER
);

CREATE TABLE IF NOT EXISTS $schema.clusters (
    model VARCHAR,
    position INTEGER,
    cluster INTEGER,
    name VARCHAR,
    size BIGINT,
    centre MAP(VARCHAR, VARCHAR),
    description VARCHAR,
    weight DOUBLE,
    group_position INTEGER
);

CREATE TABLE IF NOT EXISTS $schema.arrays (
    model VARCHAR,
    position INTEGER,
    owner VARCHAR,
    name VARCHAR,
    dtype VARCHAR,
    shape BIGINT[],
    elements DOUBLE[],
    group_position INTEGER
);
