"""What it takes to teach from a run: its frames' embeddings, and the demonstrations that its model holds."""

STATEMENTS: tuple[str, ...] = (
    # A row holds several clear frames. `t` is the last one's time, and `bytes` the length of `vectors`.
    """CREATE TABLE looks (
        id INTEGER PRIMARY KEY,
        run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
        t REAL NOT NULL,
        frames INTEGER NOT NULL,
        bytes INTEGER NOT NULL,
        times BLOB NOT NULL,
        vectors BLOB NOT NULL
    )""",
    "CREATE INDEX looks_by_run ON looks (run, t, frames, bytes)",
    # `models` has the same model without its demonstrations, which no debrief should have to read.
    """CREATE TABLE whole_models (
        hash TEXT PRIMARY KEY REFERENCES models ON DELETE CASCADE,
        content BLOB NOT NULL
    )""",
)
