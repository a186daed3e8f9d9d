"""One short row for each run, and its labels as they stand, kept by triggers so that history reads little else."""

_LATEST = "run = runs.id AND revision = reports.revision"
_DECIDED = "SELECT 1 FROM latest_reviews WHERE run = runs.id AND finding = this.id"
_STANDING = f"""FROM findings AS this WHERE {_LATEST} AND NOT EXISTS ({_DECIDED} AND decision = 'dismissed')"""
_ACCEPTED = f"""FROM unsure AS this WHERE {_LATEST} AND EXISTS ({_DECIDED} AND decision = 'accepted')"""
_REVIEWED = "SELECT count(*) FROM latest_reviews WHERE run = runs.id AND part = 'findings' AND decision"
_MISSED = "kind IN ('deletion', 'substitution') AND step IS NOT NULL"

_SUMMARISE = f"""INSERT INTO summaries SELECT
        runs.number, coalesce(strftime('%s', started_at), 0), station, camera,
        (SELECT name FROM procedures WHERE hash = procedure_hash),
        runs.status, verdict, coalesce(reports.duration, runs.duration),
        (SELECT count(*) {_STANDING}) + (SELECT count(*) {_ACCEPTED}),
        (SELECT json_group_array(step) FROM (
            SELECT step {_STANDING} AND {_MISSED} UNION SELECT step {_ACCEPTED} AND {_MISSED}
        )),
        ({_REVIEWED} = 'accepted'),
        ({_REVIEWED} = 'dismissed'),
        (SELECT count(*) FROM findings AS this WHERE {_LATEST} AND NOT EXISTS ({_DECIDED}))
    FROM runs LEFT JOIN reports ON run = runs.id AND revision = (SELECT max(revision) FROM reports WHERE run = runs.id)
"""
_CHANGES = {
    "run": ("INSERT ON runs", "NEW.id"),
    "status": ("UPDATE OF status ON runs", "NEW.id"),
    "report": ("INSERT ON reports", "NEW.run"),
    "finding": ("INSERT ON findings", "NEW.run"),
    "suspicion": ("INSERT ON unsure WHEN EXISTS (SELECT 1 FROM reviews WHERE run = NEW.run)", "NEW.run"),
    "review": ("INSERT ON reviews", "NEW.run"),
}

STATEMENTS: tuple[str, ...] = (
    """CREATE TABLE summaries (
        number INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
        began INTEGER NOT NULL,
        station TEXT NOT NULL,
        camera TEXT NOT NULL,
        procedure TEXT NOT NULL,
        status TEXT NOT NULL,
        verdict TEXT,
        duration REAL NOT NULL,
        mistakes INTEGER NOT NULL,
        missed TEXT NOT NULL,
        accepted INTEGER NOT NULL,
        dismissed INTEGER NOT NULL,
        unreviewed INTEGER NOT NULL
    )""",
    _SUMMARISE,
    *(
        f"""CREATE TRIGGER summarising_a_{name} AFTER {change} BEGIN
            DELETE FROM summaries WHERE number = (SELECT number FROM runs WHERE id = {run});
            {_SUMMARISE} WHERE runs.id = {run};
        END"""
        for name, (change, run) in _CHANGES.items()
    ),
    """CREATE TABLE standing_labels (
        number INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
        name TEXT NOT NULL,
        value TEXT NOT NULL,
        PRIMARY KEY (number, name)
    ) WITHOUT ROWID""",
    "CREATE INDEX standing_labels_by_name ON standing_labels (name, value)",
    """INSERT INTO standing_labels SELECT number, name, value FROM labels JOIN runs ON runs.id = run
        WHERE value != '' AND labels.id IN (SELECT max(id) FROM labels GROUP BY run, name)""",
    """CREATE TRIGGER labelling AFTER INSERT ON labels BEGIN
        DELETE FROM standing_labels WHERE number = (SELECT number FROM runs WHERE id = NEW.run) AND name = NEW.name;
        INSERT INTO standing_labels SELECT number, NEW.name, NEW.value FROM runs WHERE id = NEW.run AND NEW.value != '';
    END""",
)
