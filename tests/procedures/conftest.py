import io

import openpyxl
import pytest

from stepwatch.protocols.procedure import read_procedure


@pytest.fixture
def read(tmp_path):
    def read(content, suffix=".yaml"):
        path = tmp_path / f"task{suffix}"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_procedure(path)

    return read


@pytest.fixture
def workbook():
    """The bytes of an .xlsx file, from each sheet's name and rows."""

    def workbook(**sheets):
        book, saved = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(saved)
        return saved.getvalue()

    return workbook
