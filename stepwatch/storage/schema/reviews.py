"""What reviewers made of a run, and the video file that they can check it against."""

_BY_A_REVIEWER = """by TEXT NOT NULL,
        made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))"""

STATEMENTS = (
    f"""CREATE TABLE reviews (
        id INTEGER PRIMARY KEY,
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        finding TEXT NOT NULL,
        kind TEXT NOT NULL,
        step TEXT,
        part TEXT NOT NULL CHECK (part IN ('findings', 'unsure')),
        decision TEXT NOT NULL CHECK (decision IN ('accepted', 'dismissed', 'withdrawn')),
        {_BY_A_REVIEWER}
    )""",
    "CREATE INDEX reviews_by_finding ON reviews (run, finding)",
    """CREATE VIEW latest_reviews AS SELECT * FROM reviews AS this
        WHERE decision != 'withdrawn'
        AND id = (SELECT max(id) FROM reviews WHERE run = this.run AND finding = this.finding)""",
    f"""CREATE TABLE mendings (
        id INTEGER PRIMARY KEY,
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        revision INTEGER NOT NULL,
        segments TEXT,
        {_BY_A_REVIEWER}
    )""",
    "CREATE INDEX mendings_by_run ON mendings (run)",
    """CREATE TABLE source_files (
        run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
        path BLOB NOT NULL,
        fingerprint TEXT NOT NULL,
        start REAL NOT NULL
    )""",
)
