"""What is taught in the browser: lessons, their demonstrations and versions, and which versions are switched on."""

_MADE_AT = "made_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now'))"

STATEMENTS: tuple[str, ...] = (
    # `folder` is random: a restored database gives out ids again, and must not find another lesson's files.
    f"""CREATE TABLE lessons (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        folder TEXT NOT NULL UNIQUE,
        procedure TEXT NOT NULL,
        area TEXT NOT NULL,
        {_MADE_AT}
    )""",
    # `run` is no foreign key, since the demonstration's file must go before its row does.
    f"""CREATE TABLE demonstrations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
        name TEXT NOT NULL,
        origin TEXT NOT NULL CHECK (origin IN ('video', 'run', 'model')),
        file TEXT NOT NULL,
        run TEXT UNIQUE,
        duration REAL NOT NULL,
        segments TEXT NOT NULL,
        checked INTEGER NOT NULL,
        {_MADE_AT}
    )""",
    "CREATE INDEX demonstrations_by_lesson ON demonstrations (lesson)",
    f"""CREATE TABLE versions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        lesson INTEGER NOT NULL REFERENCES lessons ON DELETE CASCADE,
        number INTEGER NOT NULL,
        procedure TEXT NOT NULL,
        area TEXT NOT NULL,
        taught_from TEXT NOT NULL,
        coaching TEXT NOT NULL,
        rehearsal TEXT,
        model_hash TEXT NOT NULL,
        {_MADE_AT},
        UNIQUE (lesson, number)
    )""",
    "CREATE INDEX versions_by_model ON versions (model_hash)",
    # Not in `models`, whose rows go with their last run.
    """CREATE TABLE version_models (
        version INTEGER PRIMARY KEY REFERENCES versions ON DELETE CASCADE,
        content BLOB NOT NULL
    )""",
    f"""CREATE TABLE switches (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        camera TEXT,
        name TEXT NOT NULL,
        version INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
        {_MADE_AT}
    )""",
)
