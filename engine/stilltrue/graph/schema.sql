-- Days are ISO 8601 text. One file can hold many stores.

CREATE TABLE stores (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    embedder TEXT,
    width INTEGER,
    ledger TEXT NOT NULL DEFAULT ''  -- the state of the ledger that standings were copied from
);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY,
    store INTEGER NOT NULL,
    path TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    digest TEXT NOT NULL,
    content TEXT NOT NULL,
    slug TEXT NOT NULL,
    type TEXT NOT NULL,
    tags TEXT NOT NULL,  -- each between commas
    length INTEGER NOT NULL,
    dated TEXT,  -- by its frontmatter
    touched TEXT NOT NULL,  -- by its file
    archived TEXT,  -- when the file was found gone
    description TEXT NOT NULL,
    UNIQUE (store, path)
);
-- Holds all that every search scans, so that it reads no descriptions.
CREATE INDEX memories_present ON memories (store, archived, path, stamp, length, type);

CREATE TABLE postings (
    store INTEGER NOT NULL,
    term TEXT NOT NULL,
    memory INTEGER NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (store, term, memory)
) WITHOUT ROWID;
CREATE INDEX postings_by_memory ON postings (memory);

CREATE TABLE sections (
    memory INTEGER NOT NULL,
    number INTEGER NOT NULL,
    store INTEGER NOT NULL,
    key INTEGER NOT NULL,  -- a hash of the store and the passage, so a vector cannot outlive its text
    embedded INTEGER NOT NULL,
    line INTEGER NOT NULL,
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    passage TEXT NOT NULL,
    PRIMARY KEY (memory, number)
);
CREATE INDEX sections_by_key ON sections (store, key, memory, number);
CREATE INDEX sections_waiting ON sections (store, memory) WHERE NOT embedded;

CREATE TABLE vectors (
    key INTEGER PRIMARY KEY,
    vector BLOB NOT NULL  -- float32, of length 1
);

CREATE TABLE edges (
    source INTEGER NOT NULL,
    kind TEXT NOT NULL,
    written TEXT NOT NULL,
    store INTEGER NOT NULL,
    target INTEGER,  -- null while nothing has that name
    PRIMARY KEY (source, kind, written)
) WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (target);
CREATE INDEX edges_by_kind ON edges (store, kind);

CREATE TABLE standings (
    store INTEGER NOT NULL,
    path TEXT NOT NULL,
    status TEXT NOT NULL,
    verdict TEXT,
    flagged INTEGER NOT NULL,
    reason TEXT NOT NULL,
    PRIMARY KEY (store, path)
) WITHOUT ROWID;
