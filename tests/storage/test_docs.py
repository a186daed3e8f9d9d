import re
from pathlib import Path

import pytest

DOCS = (Path(__file__).parents[2] / "docs/database.md").read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def one_run(store, sample):
    sample.begin(store)
    sample.observe(store, 1)
    store.end_run("r1", status="finished", duration=5, dropped_frames=0)
    store.save_report(sample.report())


def test_every_table_column_and_view_is_documented(sql):
    documented = {}
    for section in DOCS.split("\n### ")[1:]:
        first_cells = " ".join(re.findall(r"^\| ([^|]+) \|", section, re.MULTILINE))
        for table in re.findall(r"`(\w+)`", section.splitlines()[0]):
            documented[table] = set(re.findall(r"`(\w+)`", first_cells))
    tables = sql("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    assert documented == {table: {column[1] for column in sql(f"PRAGMA table_info({table})")} for (table,) in tables}
    for (view,) in sql("SELECT name FROM sqlite_master WHERE type = 'view'"):
        assert f"`{view}`" in DOCS


def test_every_query_gives_rows(sql):
    queries = re.findall(r"```sql\n(.*?)```", DOCS, re.DOTALL)
    assert queries
    for query in queries:
        assert sql(query), query


def test_the_python_example(path, monkeypatch, capsys):
    monkeypatch.setenv("STEPWATCH_DB", str(path))
    (example,) = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out == "deviated\n1\n"
