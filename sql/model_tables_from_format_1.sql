-- What format 2 adds to the tables of format 1. The rows of older models stay as they are.
ALTER TABLE $schema.models ADD COLUMN IF NOT EXISTS fit_id VARCHAR;
ALTER TABLE $schema.models ADD COLUMN IF NOT EXISTS group_types VARCHAR[];
ALTER TABLE $schema.models ADD COLUMN IF NOT EXISTS shared_notes VARCHAR[];
ALTER TABLE $schema.columns ADD COLUMN IF NOT EXISTS details VARCHAR;
ALTER TABLE $schema.columns ADD COLUMN IF NOT EXISTS group_position INTEGER;
ALTER TABLE $schema.levels ADD COLUMN IF NOT EXISTS group_position INTEGER;
ALTER TABLE $schema.clusters ADD COLUMN IF NOT EXISTS description VARCHAR;
ALTER TABLE $schema.clusters ADD COLUMN IF NOT EXISTS weight DOUBLE;
ALTER TABLE $schema.clusters ADD COLUMN IF NOT EXISTS group_position INTEGER;
ALTER TABLE $schema.arrays ADD COLUMN IF NOT EXISTS group_position INTEGER;
