-- What the model ruled about a candidate, as JSON. Empty where it was only given a theme.
ALTER TABLE groupings ADD COLUMN ruling TEXT NOT NULL DEFAULT '';
